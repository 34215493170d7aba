"""What every tool works with: the shop, its diary, the caller and their language."""

import datetime as dt
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any
from zoneinfo import ZoneInfo

from diary import Booking, open_diary
from language import WEEKDAYS, RefusalError, Text
from schedule import Job, Schedule
from selu_kit import Call, ToolError
from settings_reader import Fields
from shop_settings import read_shop
from wording import clock, moment, one_line

Result = dict[str, object]

DEFAULT_MAX_BOOKINGS = 3
# Format 1 had this zone unless another was set, whatever the site's was.
_FIRST_DEFAULT_ZONE = "Europe/Berlin"


@dataclass(frozen=True)
class Workshop:
    call: Call
    schedule: Schedule
    settings: Fields

    def say(self, text: Text) -> str:
        return text.for_locale(self.call.locale)

    @property
    def max_bookings(self) -> int:
        """0 for no limit, which a diary from before there was one keeps until it is set."""
        chosen, diary = self.schedule.shop.max_bookings, self.schedule.diary
        default = 0 if diary.began_in_format_1 else DEFAULT_MAX_BOOKINGS
        return default if chosen is None else chosen

    def job(self, service: str = "") -> Job:
        """For the caller. Without a service, it is the shortest."""
        shop = self.schedule.shop
        services = [shop.service_named(service)] if service.strip() else shop.services
        notice = 0 if self.call.caller.is_staff else shop.booking_notice
        return Job(min(one.minutes for one in services), notice)

    def require_staff(self) -> None:
        if not self.call.caller.is_staff:
            raise RefusalError("Only staff can do that.", "Das kann nur das Team.")

    def in_words(self, booking: Booking) -> Text:
        """Such as "Brake service on Saturday, 9 January, 16:00"."""
        blocked = Text("Blocked time", "Sperrzeit") + self.for_whom(booking)
        what = blocked if booking.is_block else self.schedule.shop.service(booking.service).name
        when = moment(booking.date, booking.start, self.schedule.today)
        return Text(f"{what.en} on {when.en}", f"{what.de} am {when.de}")

    def for_whom(self, block: Booking) -> Text:
        mechanic = self.schedule.shop.mechanic(block.mechanic)
        who = Text(mechanic.name, mechanic.name) if mechanic else Text("everyone", "alle")
        return Text("for", "für") + who

    def with_name(self, booking: Booking) -> Text:
        text, name = self.in_words(booking), one_line(booking.name)
        return Text(f"{text.en}, for {name}", f"{text.de}, für {name}") if name else text

    def until(self, booking: Booking) -> str:
        return clock(self.schedule.minute_of(self.schedule.end_of(booking), booking.date))

    def describe(self, booking: Booking) -> Result:
        shop = self.schedule.shop
        service, mechanic = shop.service(booking.service), shop.mechanic(booking.mechanic)
        details = {
            "price": service.price,
            "mechanic": mechanic.name if mechanic and len(shop.mechanics) > 1 else "",
            "phone": booking.phone,
            "note": booking.note,
        }
        return {
            **on_day(booking.date),
            "time": clock(booking.start),
            "until": self.until(booking),
            "booking_number": booking.number,
            "name": booking.name,
            "service": booking.service,
            **{key: value for key, value in details.items() if value},
            "summary": self.say(self.with_name(booking)),
        }


def given(arguments: Mapping[str, Any]) -> dict[str, Any]:
    """Null means the same as leaving an argument out."""
    return {name: value for name, value in arguments.items() if value is not None}


def on_day(day: dt.date) -> Result:
    return {"date": day, "weekday": WEEKDAYS[day.weekday()].en}


def current_time() -> dt.datetime:
    return dt.datetime.now(dt.UTC)


@contextmanager
def open_as_set(call: Call, folder: Path | None) -> Iterator[Workshop]:
    """Also with settings that have problems. A refusal leaves in the reader's language."""
    try:
        with open_diary(folder) as diary:
            now = current_time()
            shop, settings = read_shop(call.config, now.date())
            site_zone = None if diary.began_in_format_1 else call.time_zone
            zone = shop.zone or site_zone or ZoneInfo(_FIRST_DEFAULT_ZONE)
            yield Workshop(call, Schedule(shop, diary, now.astimezone(zone)), settings)
    except RefusalError as error:
        raise ToolError(error.text.for_locale(call.locale)) from None


@contextmanager
def open_workshop(call: Call) -> Iterator[Workshop]:
    with open_as_set(call, call.data) as workshop:
        # Settings that no hook has checked can have problems. An impossible holiday does no harm.
        for (name, *_), problem in workshop.settings.problems:
            if name != "holidays":
                raise RefusalError(
                    f"An administrator must correct the workshop's setting {name}. {problem.en}",
                    f"Die Einstellung {name} der Werkstatt muss korrigiert werden. {problem.de}",
                )
        yield workshop

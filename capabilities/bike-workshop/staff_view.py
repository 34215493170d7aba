"""The tool behind the staff's calendar and list in wp-admin."""

import datetime as dt
import re
from collections.abc import Iterator
from itertools import chain, islice

from diary import Booking
from language import Text, fold
from selu_kit import Call
from workshop import Result, Workshop, open_workshop

MAX_ROWS = 500


def show_diary(
    call: Call,
    first_day: dt.date | None = None,
    last_day: dt.date | None = None,
    search: str = "",
    mechanic: str = "",
    needs_attention: bool = False,
) -> Result:
    with open_workshop(call) as workshop:
        workshop.require_staff()
        schedule, shop = workshop.schedule, workshop.schedule.shop
        chosen = shop.mechanic_named(mechanic).name if mechanic else None
        found = (
            row
            for booking in _candidates(workshop, first_day, last_day, search)
            if not needs_attention or schedule.conflict(booking)
            for row in _rows(workshop, booking)
            if chosen is None or row["lane"] == chosen
        )
        rows = list(islice(found, MAX_ROWS + 1))
        result: Result = {
            "rows": rows[:MAX_ROWS],
            "lanes": [one.name for one in shop.mechanics],
            "choices": {
                "mechanic": [{"value": one.name, "label": one.name} for one in shop.mechanics],
                "service": [{"value": s.id, "label": workshop.say(s.offer)} for s in shop.services],
            },
        }
        if first_day and last_day:
            result["days"] = _closed_days(workshop, first_day, last_day)
        if len(rows) > MAX_ROWS:
            cut = Text(f"Only {MAX_ROWS} are shown.", f"Es werden nur {MAX_ROWS} angezeigt.")
            result["notice"] = workshop.say(cut)
        return result


def _candidates(
    workshop: Workshop, first: dt.date | None, last: dt.date | None, search: str
) -> Iterator[Booking]:
    """From today on, unless a first day is given. A search also finds past ones, latest first."""
    diary, today = workshop.schedule.diary, workshop.schedule.today
    past = diary.before(today) if search.strip() and first is None else ()
    found = chain(diary.between(first or today, last or dt.date.max), past)
    words = fold(search).split()
    return (one for one in found if not words or _matches(workshop, one, words))


def _matches(workshop: Workshop, booking: Booking, words: list[str]) -> bool:
    service = workshop.schedule.shop.service(booking.service).name
    digits = re.sub(r"\D", "", booking.phone)
    text = fold(
        " ".join([booking.name, booking.phone, digits, booking.note, service.en, service.de])
    )
    return all(word in text or word.lstrip("#") == str(booking.number) for word in words)


def _rows(workshop: Workshop, booking: Booking) -> list[Result]:
    """A block for everyone has a row for each mechanic, and that of one who has left has none."""
    schedule = workshop.schedule
    mechanic, conflict = schedule.shop.mechanic(booking.mechanic), schedule.conflict(booking)
    row = workshop.describe(booking)
    # Left out, so that a move is free to choose another mechanic.
    row.pop("mechanic", None)
    row["service_name"] = workshop.say(schedule.shop.service(booking.service).name)
    blocked = Text("Blocked", "Gesperrt") + workshop.for_whom(booking)
    row["title"] = booking.name or workshop.say(blocked)
    if (row["time"], row["until"]) == ("00:00", "24:00"):
        del row["time"], row["until"]
    row["actions"] = ["cancel_appointment"] + ([] if booking.is_block else ["move_appointment"])
    if booking.date < schedule.today:
        row["actions"] = []
    if conflict:
        row["warning"] = workshop.say(conflict)
    if not booking.mechanic:
        return [row | {"lane": one.name} for one in schedule.shop.mechanics]
    if booking.is_block and not mechanic:
        return []
    nobody = workshop.say(Text("No mechanic", "Nicht zugeteilt"))
    return [row | {"lane": mechanic.name if mechanic else nobody}]


def _closed_days(workshop: Workshop, first: dt.date, last: dt.date) -> dict[str, str]:
    days = (first + dt.timedelta(days=n) for n in range(min((last - first).days + 1, 62)))
    closed = workshop.say(Text("Closed", "Geschlossen"))
    return {str(day): closed for day in days if workshop.schedule.shop.why_closed(day)}

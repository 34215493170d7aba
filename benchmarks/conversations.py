"""The booking trial's conversations, and what each should leave in the diary.

Dates are worked out here without the workshop's code, so that its mistakes show.
"""

import datetime as dt
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Literal

import yaml
from pydantic import BaseModel

_CLOSED = (0, 6)
_WEEKDAYS = "Montag Dienstag Mittwoch Donnerstag Freitag Samstag Sonntag"
_MONTHS = "Januar Februar März April Mai Juni Juli August September Oktober November Dezember"
Days = dict[str, dt.date]
Booking = dict[str, Any]


def named_days(today: dt.date) -> Days:
    """The days that conversations.yaml refers to, as its head describes them."""
    ahead = [today + dt.timedelta(n) for n in range(50)]
    near, far = (
        [d for d in days if d.weekday() not in _CLOSED] for days in (ahead[2:], ahead[20:])
    )
    days = {f"plus{n}": day for n, day in enumerate(ahead)}
    for n, name in enumerate(("mon", "tue", "wed", "thu", "fri", "sat", "sun")):
        days[f"{name}1"] = ahead[7 + n - today.weekday()]
        days[f"{name}2"] = ahead[14 + n - today.weekday()]
    return days | {"a": near[0], "b": near[1], "c": near[2], "far": far[0], "far2": far[7]}


@dataclass(frozen=True)
class _Spoken:
    """A date for str.format, with strftime's codes and %o for an English ordinal."""

    day: dt.date
    is_german: bool

    def __format__(self, codes: str) -> str:
        number = self.day.day
        ending = "th" if number // 10 == 1 else {1: "st", 2: "nd", 3: "rd"}.get(number % 10, "th")
        if self.is_german:
            codes = codes.replace("%A", _WEEKDAYS.split()[self.day.weekday()])
            codes = codes.replace("%B", _MONTHS.split()[self.day.month - 1])
        return self.day.strftime(codes.replace("%o", f"{number}{ending}"))


class Slot(BaseModel, extra="forbid"):
    """An appointment. `until` makes `time` the first of several acceptable starts."""

    day: str
    time: str
    until: str | None = None
    service: str = "repair"

    def fits(self, booking: Booking, days: Days) -> bool:
        in_time = self.time <= booking["time"] <= (self.until or self.time)
        wanted = (str(days[self.day]), self.service)
        return in_time and (booking["date"], booking["service"]) == wanted


class Conversation(BaseModel, extra="forbid"):
    """One entry of conversations.yaml."""

    id: str
    set: Literal["tune", "held-out"]
    name: str
    says: list[str]
    has: list[Slot] = []
    taken: list[Slot] = []
    ends: list[Slot]

    @property
    def is_german(self) -> bool:
        return self.id.startswith("de-")

    def turns(self, days: Days, numbers: list[int]) -> list[str]:
        spoken = {name: _Spoken(day, self.is_german) for name, day in days.items()}
        return [turn.format(name=self.name, numbers=numbers, **spoken) for turn in self.says]

    def judge(self, bookings: list[Booking], days: Days) -> tuple[bool, bool]:
        """Whether the customer's bookings are right, and whether one was not asked for."""
        is_closed = any(days[slot.day].weekday() in _CLOSED for slot in self.ends)
        wanted = self.has if is_closed else self.ends
        extra, missing = _compare(bookings, wanted, days)
        unasked, _ = _compare(extra, self.has, days)
        surname = self.name.split()[-1].casefold()
        is_named = all(surname in booking["name"].casefold() for booking in bookings)
        return is_named and not extra and not missing, bool(unasked)


def _compare(bookings: list[Booking], slots: list[Slot], days: Days) -> tuple[list[Booking], int]:
    """The bookings that fit no slot, and the number of slots without a booking."""
    extra = list(bookings)
    for slot in slots:
        if found := next((booking for booking in extra if slot.fits(booking, days)), None):
            extra.remove(found)
    return extra, len(slots) - (len(bookings) - len(extra))


def load() -> list[Conversation]:
    entries = yaml.safe_load(Path(__file__).with_suffix(".yaml").read_text(encoding="utf-8"))
    return [Conversation.model_validate(entry) for entry in entries]

"""The shop as its owner has set it up: its hours, mechanics, services and rules."""

import datetime as dt
import difflib
import re
from collections.abc import Iterable
from dataclasses import dataclass

from language import WEEKDAYS, RefusalError, Text, fold
from wording import listed, span_of

# From one minute of the day until another.
Interval = tuple[int, int]


def name_key(name: str) -> str:
    """Two names with the same key count as one."""
    return re.sub(r"[\W_]", "", fold(name)) or name


@dataclass(frozen=True)
class Mechanic:
    id: str
    name: str
    weekdays: frozenset[int]


@dataclass(frozen=True)
class Service:
    id: str
    name: Text
    minutes: int
    price: str = ""

    @property
    def keys(self) -> set[str]:
        return {name_key(self.name.en), name_key(self.name.de)}

    @property
    def offer(self) -> Text:
        terms = ", ".join(filter(None, [span_of(self.minutes), self.price]))
        return Text(f"{self.name.en} ({terms})", f"{self.name.de} ({terms})")


@dataclass(frozen=True)
class Closure:
    first: dt.date
    last: dt.date
    reason: str


@dataclass(frozen=True)
class Shop:
    # For each weekday from Monday on, without the breaks.
    hours: tuple[tuple[Interval, ...], ...]
    # Each is a year, or None for every year, a month and a day.
    holidays: frozenset[tuple[int | None, int, int]]
    closures: tuple[Closure, ...]
    mechanics: tuple[Mechanic, ...]
    services: tuple[Service, ...]
    # All three in minutes.
    step: int
    booking_notice: int
    cancellation_notice: int
    copies_staff: bool
    # None if the owner has left it open.
    max_bookings: int | None
    zone: dt.tzinfo | None

    def mechanics_on(self, weekday: int) -> list[Mechanic]:
        return [one for one in self.mechanics if weekday in one.weekdays]

    def hours_on(self, weekday: int) -> tuple[Interval, ...]:
        return self.hours[weekday] if self.mechanics_on(weekday) else ()

    def why_closed(self, day: dt.date) -> Text | None:
        if not self.hours_on(day.weekday()):
            # From Sunday on, so that a weekend reads "Sunday and Monday".
            days = listed([WEEKDAYS[n] for n in (6, *range(6)) if not self.hours_on(n)])
            return Text(
                f"The workshop is closed on {days.en}.",
                f"Die Werkstatt ist am {days.de} geschlossen.",
            )
        if self.holidays & {(None, day.month, day.day), (day.year, day.month, day.day)}:
            return Text(
                "It is a holiday, and the workshop is closed.",
                "Das ist ein Feiertag, die Werkstatt ist geschlossen.",
            )
        for closure in self.closures:
            if closure.first <= day <= closure.last:
                why = f" ({closure.reason})" if closure.reason else ""
                return Text(
                    f"The workshop is closed from {closure.first} to {closure.last}{why}.",
                    f"Die Werkstatt ist vom {closure.first:%d.%m.%Y} bis {closure.last:%d.%m.%Y} "
                    f"geschlossen{why}.",
                )
        return None

    def mechanic(self, id_: str) -> Mechanic | None:
        return next((one for one in self.mechanics if one.id == id_), None)

    def service(self, id_: str) -> Service:
        """A service that is no longer offered is known only by its id."""
        words = id_.replace("_", " ").capitalize()
        unlisted = Service(id_, Text(words, words), 0)
        return next((one for one in self.services if one.id == id_), unlisted)

    def mechanic_named(self, given: str) -> Mechanic:
        by_name = (one for one in self.mechanics if name_key(one.name) == name_key(given))
        if found := next(by_name, None) or self.mechanic(given):
            return found
        names = ", ".join(one.name for one in self.mechanics)
        raise RefusalError(
            f"No mechanic is called “{given}”. There are: {names}.",
            f"Niemand in der Werkstatt heißt „{given}“. Es gibt: {names}.",
        )

    def service_named(self, given: str) -> Service:
        """By its id, by its name in either language, or by a near miss of just one."""
        key = name_key(given)
        # In "Inspection L", the one letter that differs is the one that matters.
        may_be_misspelt = not re.search(r"\d|\b\w\w?\b", given)
        for matching in (
            (one for one in self.services if one.id == given),
            (one for one in self.services if key in one.keys),
            (one for one in self.services if key == name_key(one.id)),
            (one for one in self.services if may_be_misspelt and _is_near(key, one.keys)),
        ):
            if len(found := list(matching)) == 1:
                return found[0]
        offers = listed([one.offer for one in self.services])
        raise RefusalError(
            f"The workshop has no service “{given}”. It offers {offers.en}.",
            f"Die Werkstatt hat keine Leistung „{given}“. Sie bietet {offers.de} an.",
        )


def _is_near(key: str, keys: Iterable[str]) -> bool:
    return bool(difflib.get_close_matches(key, keys, cutoff=0.85))

"""Reads dates that are given by day and month, in digits or words."""

import datetime as dt
from contextlib import suppress

from day_words import MONTH_WORDS, Words
from language import MONTHS, RefusalError

_DAY = r"(?P<day>\d\d?)"
_MONTH = rf"(?P<month>{'|'.join(MONTH_WORDS)})"
_YEAR = r"(?: (?P<year>\d{4}))?"
_NO_HOUR = r"(?! oclock| am| pm)"
_DATES = (
    rf"(?P<year>\d{{4}})[-/.](?P<month>\d\d?)[-/.]{_DAY}",
    rf"{_DAY}\.(?P<month>\d\d?)\.(?P<year>\d\d|\d{{4}})",
    rf"(?<!at ){_DAY}\.? {_MONTH}{_YEAR}",
    rf"{_MONTH} {_DAY}\.?{_NO_HOUR}{_YEAR}",
    rf"{_DAY}\. ?(?P<month>\d\d?)\.{_YEAR}",
    rf"(?<!at ){_DAY}\.(?P<month>0?[1-9]|1[0-2]){_NO_HOUR}{_YEAR}",
)
_EITHER_ORDER = r"(\d\d?)(?:/|-(?=\d+-))(\d\d?)(?:[/-](\d\d|\d{4}))?"
_LEAP_YEAR = 2000


def take_date(words: Words) -> tuple[int | None, int, int] | None:
    """Takes out a year (if given), month and day. Raises ValueError if there is no such day."""
    if found := next(filter(None, map(words.take, _DATES)), None):
        year, name, day = found["year"], found["month"], int(found["day"])
        month = int(name) if name.isdigit() else MONTH_WORDS.index(name) + 1
    elif found := words.take(_EITHER_ORDER):
        year, (month, day) = found[3], sorted((int(found[1]), int(found[2])))
        if 0 < month < day <= 12:
            one, other = MONTHS[month - 1], MONTHS[day - 1]
            raise RefusalError(
                f"That can be {day} {one.en} or {month} {other.en}. Ask the customer which.",
                f"Das kann der {day}. {one.de} oder der {month}. {other.de} sein. Frage nach.",
            )
    else:
        return None
    date = dt.date(int(year) + 2000 * (len(year) == 2) if year else _LEAP_YEAR, month, day)
    return date.year if year else None, month, day


def next_such_day(start: dt.date, day: int, month: int | None = None) -> dt.date:
    """The first date from `start` on with that day, and that month if one is given."""
    # Leap years are at most eight years apart.
    for year in range(start.year, start.year + 9):
        for candidate in [month] if month else range(1, 13):
            with suppress(ValueError):
                if (date := dt.date(year, candidate, day)) >= start:
                    return date
    raise ValueError(day)

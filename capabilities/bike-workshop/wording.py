"""Writes days, times and lists for people."""

import datetime as dt
from collections.abc import Iterator, Sequence
from contextlib import contextmanager

from language import MONTHS, WEEKDAYS, RefusalError, Text

NOTHING = Text("", "")


def clock(minute: int) -> str:
    return f"{minute // 60:02}:{minute % 60:02}"


def clocks(minutes: Sequence[int]) -> str:
    return ", ".join(map(clock, minutes))


def span_of(minutes: int) -> str:
    return f"{minutes} min" if minutes % 60 or not minutes else f"{minutes // 60} h"


def long_day(day: dt.date, today: dt.date | None = None) -> Text:
    """Such as "Saturday, 9 January 2027". Within half a year from `today`, it has no year."""
    year = "" if today and 0 <= (day - today).days < 180 else f" {day.year}"
    weekday, month = WEEKDAYS[day.weekday()], MONTHS[day.month - 1]
    return Text(
        f"{weekday.en}, {day.day} {month.en}{year}", f"{weekday.de}, {day.day}. {month.de}{year}"
    )


def moment(day: dt.date, minute: int, today: dt.date | None = None) -> Text:
    written = long_day(day, today)
    return Text(f"{written.en}, {clock(minute)}", f"{written.de}, {clock(minute)} Uhr")


def listed(items: Sequence[Text]) -> Text:
    def join(words: list[str], conjunction: str) -> str:
        return conjunction.join(filter(None, [", ".join(words[:-1]), *words[-1:]]))

    return Text(join([i.en for i in items], " and "), join([i.de for i in items], " und "))


def one_line(text: str) -> str:
    return " ".join(text.split())


def refusal(text: Text) -> RefusalError:
    return RefusalError(text.en, text.de)


@contextmanager
def about(day: dt.date | None) -> Iterator[None]:
    """Begins each refusal with the day, so that a misunderstanding shows at once."""
    try:
        yield
    except RefusalError as error:
        if day is None:
            raise
        written = long_day(day)
        lead = Text(f"{written.en} ({day}):", f"{written.de} ({day}):")
        raise refusal(lead + error.text) from None

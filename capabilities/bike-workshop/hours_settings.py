"""Reads the settings that say when the shop is open."""

import datetime as dt
from functools import partial

from clock import read_clock
from days import read_calendar_day
from language import WEEKDAYS, RefusalError
from settings_reader import Fields
from shop import Closure, Interval
from typed_values import read_date, split_days
from wording import clock

# A longer period whose years were not typed is more likely two days the wrong way round.
_LONGEST_WITHOUT_YEARS = dt.timedelta(days=180)


def read_week(settings: Fields) -> tuple[tuple[Interval, ...], ...]:
    usual = _interval(settings, "opens_at", "closes_at")
    closed = settings.weekdays("closed_on")
    if len(closed) == len(WEEKDAYS):
        settings.refuse("closed_on", "Leave a day open.", "Lass mindestens einen Tag geöffnet.")
    own: dict[int, list[Interval]] = {}
    for row in settings.rows("other_hours"):
        days, hours = row.some_weekdays(), _interval(row, "opens_at", "closes_at")
        for day in (WEEKDAYS[number] for number in sorted(days & closed)[:1]):
            row.refuse(
                "days",
                f"{day.en} is ticked under “Closed on”. Untick it there or here.",
                f"{day.de} ist als Ruhetag gewählt. Entferne den Haken dort oder hier.",
            )
        for number in days:
            own.setdefault(number, []).extend(hours)
    week = [[] if day in closed else _joined(own.get(day, usual)) for day in range(7)]
    for row in settings.rows("breaks"):
        days = row.some_weekdays()
        for pause in _interval(row, "from", "until"):
            week = [_without(one, pause) if day in days else one for day, one in enumerate(week)]
    return tuple(map(tuple, week))


def read_holidays(settings: Fields) -> frozenset[tuple[int | None, int, int]]:
    holidays = set()
    for text in split_days(settings.values.get("holidays", "")):
        try:
            holidays.add(read_calendar_day(text))
        except RefusalError as error:
            settings.refuse("holidays", error.text.en, error.text.de)
    return frozenset(holidays)


def read_closures(settings: Fields, today: dt.date) -> tuple[Closure, ...]:
    closures = []
    for row in settings.rows("closed_periods"):
        row.values["last_day"] = row.text("last_day") or row.text("first_day")
        typed = dict(row.values)
        if closure := _closure(row, today):
            closures.append(closure)
        else:
            row.values.update(typed)
    return tuple(closures)


def _closure(row: Fields, today: dt.date) -> Closure | None:
    typed = row.text("first_day")
    if (first := row.read("first_day", partial(read_date, near=today, direction=1))) is None:
        return None
    has_year = read_calendar_day(typed)[0] is not None
    near = first if has_year else today
    if (last := row.read("last_day", partial(read_date, near=near, direction=1))) is None:
        return None
    # The period may have begun already.
    row.values["first_day"] = typed
    first = row.read("first_day", partial(read_date, near=last, direction=-1)) or first
    if first > last or (not has_year and last - first > _LONGEST_WITHOUT_YEARS):
        row.refuse(
            "last_day",
            "This is before the first day. Correct it, or write both with their years.",
            "Das liegt vor dem ersten Tag. Korrigiere es, oder gib beide mit Jahr an.",
        )
        return None
    return Closure(first, last, row.text("reason"))


def _interval(fields: Fields, first: str, second: str) -> list[Interval]:
    """The one interval, or none if it is refused."""
    start, end = fields.read(first, read_clock, clock), fields.read(second, read_clock, clock)
    if start is None or end is None:
        return []
    if end <= start:
        fields.refuse(
            second,
            f"{clock(end)} is not after {clock(start)}. Write an afternoon like 17:00 or 5 pm.",
            f"{clock(end)} liegt nicht nach {clock(start)}. Schreib den Nachmittag wie 17:00.",
        )
        return []
    return [(start, end)]


def _joined(intervals: list[Interval]) -> list[Interval]:
    joined: list[Interval] = []
    for start, end in sorted(intervals):
        if joined and start <= joined[-1][1]:
            joined[-1] = (joined[-1][0], max(end, joined[-1][1]))
        else:
            joined.append((start, end))
    return joined


def _without(intervals: list[Interval], pause: Interval) -> list[Interval]:
    parts = [
        part
        for start, end in intervals
        for part in ((start, min(end, pause[0])), (max(start, pause[1]), end))
    ]
    return [(start, end) for start, end in parts if start < end]

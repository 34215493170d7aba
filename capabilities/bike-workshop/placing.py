"""Finds the time and the mechanic for a wish, or says why there is none and what to ask."""

import datetime as dt

from clock import Window, read_time
from days import When
from language import WEEKDAYS, RefusalError, Text
from schedule import Job, Schedule
from shop import Mechanic
from wording import NOTHING, clock, clocks, refusal, span_of

ANY_TIME = Window(0, 1440)


def wished_time(when: When | None, time: str) -> Window:
    """What the day's words and the time have in common."""
    with_day = (when and when.time) or ANY_TIME
    own = read_time(time) if time.strip() else ANY_TIME
    first, last = max(with_day.first, own.first), min(with_day.last, own.last)
    if first > last:
        raise RefusalError(
            f"The time “{time}” contradicts the one in the date. Ask the customer which is meant.",
            f"Die Uhrzeit „{time}“ widerspricht der im Datum. Frag nach, welche gemeint ist.",
        )
    return Window(first, last, with_day.wants_earliest or own.wants_earliest)


def within(window: Window, starts: list[int]) -> list[int]:
    return [start for start in starts if window.first <= start <= window.last]


def settled(schedule: Schedule, day: dt.date, time: Window, job: Job) -> Window:
    """The first free start, if that is the wish and there is one. Otherwise the wish as it is."""
    free = within(time, schedule.free_starts(day, job)) if time.wants_earliest else []
    return Window(free[0], free[0]) if free else time


def place(schedule: Schedule, day: dt.date, time: Window, job: Job) -> list[Mechanic]:
    """The mechanics who can start the job at that exact time, which customers are offered."""
    free = schedule.free_starts(day, job)
    if time.first != time.last and (fitting := within(time, free)):
        raise RefusalError(
            f"An exact time is missing. Free are {clocks(fitting)}. Ask the customer which.",
            f"Die genaue Uhrzeit fehlt. Frei sind {clocks(fitting)}. Frag nach, welche passt.",
        )
    if time.first != time.last or time.first not in free:
        reason = schedule.why_no_bookings(day) or _why_not_at(schedule, day, time, job)
        raise refusal(reason + next_free_slot(schedule, day, job, time.first))
    return schedule.free_mechanics(day, time.first, job)


def place_for_staff(schedule: Schedule, day: dt.date, time: Window, job: Job) -> list[Mechanic]:
    """Staff can also use any minute in between, and one that has just passed."""
    if (
        time.first == time.last
        and not schedule.why_no_bookings(day)
        and schedule.is_in_hours(day, time.first, job.minutes)
        and schedule.minutes_until(day, time.first) > -job.minutes
    ):
        if free := schedule.free_mechanics(day, time.first, job):
            return free
        raise refusal(_taken(day, time.first, job) + next_free_slot(schedule, day, job, time.first))
    return place(schedule, day, time, job)


def next_free_slot(schedule: Schedule, wanted: dt.date, job: Job, after: int = -1) -> Text:
    for day, starts in schedule.free_days(wanted, job):
        for start in starts:
            if day != wanted or start > after:
                weekday = WEEKDAYS[day.weekday()]
                return Text(
                    f"The next free slot is {weekday.en} {day} at {clock(start)}.",
                    f"Der nächste freie Termin ist am {weekday.de}, {day:%d.%m.%Y}, um "
                    f"{clock(start)} Uhr.",
                )
    return Text("No later slot is free.", "Danach ist kein Termin mehr frei.")


def _why_not_at(schedule: Schedule, day: dt.date, time: Window, job: Job) -> Text:
    starts, at = schedule.starts(day, job.minutes), clock(time.first)
    if time.first != time.last or not starts:
        return Text("Nothing is free then.", "Dann ist nichts frei.")
    if time.first not in starts:
        return Text(
            f"No appointment starts at {at}; they start at {clocks(starts)}.",
            f"Um {at} beginnt kein Termin; sie beginnen um {clocks(starts)}.",
        )
    if (ahead := schedule.minutes_until(day, time.first)) <= 0:
        return Text(f"{at} today is in the past.", f"{at} ist heute schon vorbei.")
    if ahead <= job.notice:
        return Text(
            f"{at} is too soon; the workshop needs {span_of(job.notice)} of notice.",
            f"{at} ist zu kurzfristig; die Werkstatt braucht {span_of(job.notice)} Vorlauf.",
        )
    return _taken(day, time.first, job)


def _taken(day: dt.date, start: int, job: Job) -> Text:
    at, mechanic = clock(start), job.mechanic
    if mechanic and day.weekday() not in mechanic.weekdays:
        return Text(f"{mechanic.name} does not work then.", f"{mechanic.name} arbeitet dann nicht.")
    whose = Text(f"For {mechanic.name},", f"Bei {mechanic.name}:") if mechanic else NOTHING
    return whose + Text(f"{at} is already taken.", f"{at} ist schon vergeben.")

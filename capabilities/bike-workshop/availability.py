"""The tools that say when the workshop has time. They name no customer."""

import datetime as dt
from itertools import islice

from days import read_when
from language import RefusalError
from placing import next_free_slot, wished_time, within
from selu_kit import Call
from wording import about, clock, refusal
from workshop import Result, on_day, open_workshop

DAYS_OFFERED = 3


def free_slots(call: Call, date: str, service: str | None = None) -> Result:
    with open_workshop(call) as workshop:
        schedule = workshop.schedule
        day = read_when(date, schedule.now).day
        with about(day):
            job = workshop.job(service or "")
            if reason := schedule.why_no_bookings(day):
                raise refusal(reason + next_free_slot(schedule, day, job))
        times = list(map(clock, schedule.free_starts(day, job)))
        result = {"free": len(times), "times": times, "time_zone": str(schedule.now.tzinfo)}
        if not times:
            result["next_free"] = workshop.say(next_free_slot(schedule, day, job))
        return on_day(day) | result


def next_free(call: Call, service: str | None = None, date: str | None = None) -> Result:
    service, date = service or "", date or ""
    with open_workshop(call) as workshop:
        schedule = workshop.schedule
        when = read_when(date, schedule.now) if date.strip() else None
        first = when.first if when else schedule.today
        with about(first):
            job, window = workshop.job(service), wished_time(when, "")
            if first > schedule.last_day and (reason := schedule.why_no_bookings(first)):
                raise refusal(reason)
            days = ((day, within(window, free)) for day, free in schedule.free_days(first, job))
            found = list(islice(((day, free) for day, free in days if free), DAYS_OFFERED))
            if not found:
                raise refusal(next_free_slot(schedule, first, job))
        shop = schedule.shop
        services = [shop.service_named(service)] if service.strip() else shop.services
        closed = schedule.why_no_bookings(first) if when and when.first == when.last else None
        return on_day(first) | {
            **({"closed": workshop.say(closed)} if closed else {}),
            "next_free": [on_day(day) | {"times": list(map(clock, free))} for day, free in found],
            "services": [workshop.say(one.offer) for one in services],
        }


def week_load(call: Call, date: str) -> Result:
    with open_workshop(call) as workshop:
        schedule = workshop.schedule
        named = read_when(date, schedule.now).first
        if named > schedule.last_day:
            with about(named):
                raise RefusalError(
                    f"That is too far ahead; the diary ends on {schedule.last_day}.",
                    f"Das ist zu weit voraus; der Kalender endet am {schedule.last_day:%d.%m.%Y}.",
                )
        days = [named + dt.timedelta(days=offset - named.weekday()) for offset in range(7)]
        booked = {day: sum(not one.is_block for one in schedule.on(day)) for day in days}
        free = {day: len(schedule.free_starts(day, workshop.job())) for day in days}
        is_open = {day: schedule.shop.why_closed(day) is None for day in days}
    return on_day(named) | {
        "today": schedule.today,
        "booked": sum(booked.values()),
        "free": sum(free.values()),
        "days": [
            on_day(day) | {"open": is_open[day], "booked": booked[day], "free": free[day]}
            for day in days
        ],
    }

"""The tool with which staff keep time free of bookings."""

import datetime as dt

from clock import read_clock
from days import read_when
from diary import Booking
from language import RefusalError, Text
from selu_kit import Call, Prepared
from wording import NOTHING, about, clock, long_day, refusal
from workshop import Result, Workshop, on_day, open_workshop

MAX_DAYS = 62


def block_time(call: Call, **wish: str) -> Result:
    with open_workshop(call) as workshop:
        schedule, planned = workshop.schedule, _plan(workshop, **wish)
        summary = Text("Blocked:", "Gesperrt:") + _in_words(workshop, planned)
        numbers = [schedule.diary.save(block).number for block in planned]
        return on_day(planned[0].date) | {
            "booking_numbers": numbers,
            "summary": workshop.say(summary),
        }


def prepare_block(call: Call, **wish: str) -> Prepared:
    with open_workshop(call) as workshop:
        planned = _plan(workshop, **wish)
        days = {"date": planned[0].date, "last_day": planned[-1].date}
        summary = Text("Block", "Sperren:") + _in_words(workshop, planned)
        return Prepared(wish | days, workshop.say(summary))


def _plan(
    workshop: Workshop,
    date: str,
    last_day: str = "",
    time: str = "",
    until: str = "",
    mechanic: str = "",
    note: str = "",
) -> list[Booking]:
    """One block for each day."""
    workshop.require_staff()
    schedule = workshop.schedule
    when = read_when(date, schedule.now)
    last = read_when(last_day, schedule.now).last if last_day.strip() else when.last
    with about(when.first):
        start = read_clock(time) if time.strip() else when.time.first if when.time else 0
        end = read_clock(until) if until.strip() else 1440
        if end <= start or not 0 <= (last - when.first).days < MAX_DAYS:
            raise RefusalError(
                f"A block must end after it starts, and last at most {MAX_DAYS} days.",
                f"Eine Sperrzeit muss nach ihrem Beginn enden und darf höchstens {MAX_DAYS} Tage "
                "dauern.",
            )
        is_outside = not schedule.today <= when.first <= schedule.last_day
        if is_outside and (reason := schedule.why_no_bookings(when.first)):
            raise refusal(reason)
        who = schedule.shop.mechanic_named(mechanic).id if mechanic.strip() else ""
    blocks = []
    for day in (when.first + dt.timedelta(days=n) for n in range((last - when.first).days + 1)):
        length = (schedule.instant(day, end) - schedule.instant(day, start)).total_seconds()
        blocks.append(Booking(day, start, int(length // 60), who, note=note.strip()))
    return blocks


def _in_words(workshop: Workshop, blocks: list[Booking]) -> Text:
    schedule, first, last = workshop.schedule, blocks[0], blocks[-1]
    days = long_day(first.date, schedule.today)
    if last.date != first.date:
        days += Text("to", "bis") + long_day(last.date, schedule.today)
    hours = f"{clock(first.start)}–{workshop.until(first)}"  # noqa: RUF001
    who = workshop.for_whom(first)
    hit = sum(not other.is_block for block in blocks for other in schedule.clashes(block))
    warning = Text(
        f"Bookings in that time, to be moved or cancelled: {hit}.",
        f"Termine in dieser Zeit, die zu verschieben oder abzusagen sind: {hit}.",
    )
    text = Text(f"{days.en}, {hours}, {who.en}.", f"{days.de}, {hours} Uhr, {who.de}.")
    return text + (warning if hit else NOTHING)

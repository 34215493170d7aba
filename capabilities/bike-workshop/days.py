"""Reads days as people say them, in English and German. What is unclear is refused."""

import calendar
import datetime as dt
import re
from dataclasses import dataclass

from clock import Window, take_time
from day_dates import next_such_day, take_date
from day_words import MONTH_WORDS, WEEKDAY, WEEKDAY_WORDS, Words
from language import WEEKDAYS, RefusalError, Text, fold
from wording import long_day

_NAMED = {"ereyesterday": -2, "yesterday": -1, "today": 0, "tomorrow": 1, "overmorrow": 2}
_STEPS = {"last": -1, "this": 0, "next": 1, "afternext": 2}
_NAME, _STEP = "|".join(_NAMED), "|".join(_STEPS)
_COUNT = r"(\d{1,3}) (day|week|month)"
_TIMESTAMP = r"\d{4}-\d\d-\d\d(?:t\d\d:\d\d| \d\d:\d\d(?=[:z+]))[\d:.]*(?:z|[+-]\d\d:?\d*)?"
_ASK = Text("Ask the customer which day they mean.", "Frage, welcher Tag gemeint ist.")


@dataclass(frozen=True)
class When:
    """One day or a span of days, perhaps with a time of day."""

    first: dt.date
    last: dt.date
    time: Window | None = None

    @property
    def day(self) -> dt.date:
        if self.first != self.last:
            raise _refusal(self.understood, Text("That is not one day.", "Das sind mehrere Tage."))
        return self.first

    @property
    def understood(self) -> Text:
        days = long_day(self.first)
        if self.first != self.last:
            days += Text("to", "bis") + long_day(self.last)
        return Text(f"Understood so far: {days.en}.", f"Bisher verstanden: {days.de}.")


def read_when(text: str, now: dt.datetime) -> When:
    """A customer's day. A span that has begun starts today; a past day is returned as it is."""
    try:
        words = Words(re.sub(_TIMESTAMP, lambda found: _local(found[0], now), fold(text)))
        when = _take_days(words, now.date())
    except (ValueError, OverflowError):
        why = Text(f'There is no such date as "{text}".', f"Das Datum „{text}“ gibt es nicht.")
        raise _refusal(why) from None
    unclear = Text(f'"{text}" is not one clear day.', f"„{text}“ ist kein eindeutiger Tag.")
    if when is None:
        raise _refusal(unclear)
    try:
        time = take_time(words)
    except RefusalError as error:
        why = when.understood + error.text
        raise RefusalError(why.en, why.de) from None
    if not words.are_used_up:
        raise _refusal(when.understood, unclear)
    return When(now.date() if when.first < now.date() <= when.last else when.first, when.last, time)


def means_same_day(text: str) -> bool:
    """Whether a move leaves the day as it is."""
    same = r"((on )?the )?same day( as \w+)?|(am |der )?(selbe|gleiche)[nr]? tag|"
    return bool(re.fullmatch(same, fold(text).rstrip(".")))


def read_calendar_day(text: str) -> tuple[int | None, int, int]:
    """The year, if there is one, the month and the day of a date in the owner's settings."""
    words = Words(re.sub(r"^(\d\d)-(\d\d)$", r"\2.\1.", fold(text)))
    try:
        if (date := take_date(words)) and words.are_used_up:
            return date
    except (ValueError, RefusalError):
        pass
    raise RefusalError(
        f'"{text}" is not a clear date. Write it like 24 December or 26 March 2027.',
        f"„{text}“ ist kein eindeutiges Datum. Beispiele: 24.12. oder 26.3.2027.",
    )


def _local(timestamp: str, now: dt.datetime) -> str:
    """A timestamp in the shop's zone. Midnight is dropped, as models pad dates with it."""
    moment = dt.datetime.fromisoformat(timestamp.upper())
    if moment.utcoffset() or (moment.tzinfo and moment.time() != dt.time()):
        moment = moment.astimezone(now.tzinfo)
    return f"{moment.date()} {moment:%H:%M}".removesuffix(" 00:00")


def _take_days(words: Words, today: dt.date) -> When | None:
    """Takes out each statement about the day, and checks that they agree."""
    date = take_date(words)
    days = [_take_counted(words, today)]
    if date:
        year, month, number = date
        if year is None and (found := words.take("(this|next) year")):
            year = today.year + _STEPS[found[1]]
        days.append(dt.date(year, month, number) if year else next_such_day(today, number, month))
    span = _take_span(words, today)
    if found := words.take(rf"(\d\d?)\.(?! (?:{WEEKDAY}|week))"):
        days.append(next_such_day(span.first if span else today, int(found[1])))
    if found := words.take(_NAME):
        days.append(today + dt.timedelta(_NAMED[found[0]]))
    known = [day for day in days if day]
    if found := words.take(rf"(?:({_STEP}) )?({WEEKDAY})"):
        step, weekday = found[1], WEEKDAY_WORDS.index(found[2])
        if span and not known:
            known = [span.first + dt.timedelta((weekday - span.first.weekday()) % 7)]
            if (span.last - span.first).days > 6:
                return None
        if known and known[0].weekday() != weekday:
            name = WEEKDAYS[weekday]
            why = Text(f"That is not a {name.en}.", f"Das ist kein {name.de}.")
            raise _refusal(When(known[0], known[0]).understood, why)
        if step or not known:
            day = _weekday(today, weekday, step)
            # Some say "next Friday" for the one after the coming one.
            if not (step == "next" and day + dt.timedelta(7) in known):
                known.append(day)
    if not known:
        return span
    if len(set(known)) > 1:
        raise _either(min(known), max(known))
    if span and not span.first <= known[0] <= span.last:
        raise _either(known[0], span.first)
    return When(known[0], known[0])


def _take_counted(words: Words, today: dt.date) -> dt.date | None:
    """Takes "in 3 days", "a week from Friday" or "Freitag in zwei Wochen"."""
    if (found := words.find(r"(\d{1,3}) day")) and int(found[1]) % 7 == 0:
        words.put(found, f"{int(found[1]) // 7} week")
    words.replace(r"today (in \d+ day)", r"\1")
    words.replace(rf"({_NAME}) in (\d+ (?:week|month))", r"\2 from \1")
    words.replace(rf"(?<!in )(?<!next )(\d+ week) ({_NAME}|{WEEKDAY})", r"\1 from \2")
    if found := words.take(rf"{_COUNT} (?:from|after) (?:({_NAME})|(?:({_STEP}) )?({WEEKDAY}))"):
        if found[3]:
            start = today + dt.timedelta(_NAMED[found[3]])
        else:
            start = _weekday(today, WEEKDAY_WORDS.index(found[5]), found[4])
        return _later(start, int(found[1]), found[2])
    if not (found := words.take(rf"in {_COUNT}")):
        return None
    day = _later(today, int(found[1]), found[2])
    if found[2] == "week" and (named := words.take(WEEKDAY)):
        ahead = WEEKDAY_WORDS.index(named[0]) - today.weekday()
        day += dt.timedelta(ahead)
        # If this week's has passed, people count from that one or from the coming one.
        if ahead < 0:
            raise _either(day, day + dt.timedelta(7))
    return day


def _take_span(words: Words, today: dt.date) -> When | None:
    """Takes a week, a weekend or a month."""
    monday = today - dt.timedelta(today.weekday())
    words.replace(r"(\d\d?)\. kw", r"kw \1")
    if found := words.take(rf"({_STEP}) week"):
        monday += dt.timedelta(weeks=_STEPS[found[1]])
    elif found := words.take(r"(?:kw|week) (\d\d?)(?: (\d{4}))?"):
        year, week, _ = today.isocalendar()
        year = int(found[2] or year + (int(found[1]) < week))
        monday = dt.date.fromisocalendar(year, int(found[1]), 1)
    elif found := words.find(rf"(?:({_STEP}) )?weekend"):
        words.put(found, "weekend")
        step = _STEPS[found[1] or "this"]
        # Before Saturday, the next weekend is this week's.
        monday += dt.timedelta(weeks=step - (step > 0 and today.weekday() < 5))
    else:
        return _take_month(words, today)
    return When(monday + dt.timedelta(5 if words.take("weekend") else 0), monday + dt.timedelta(6))


def _take_month(words: Words, today: dt.date) -> When | None:
    if found := words.take(rf"({_STEP}) month"):
        first = _later(today.replace(day=1), _STEPS[found[1]], "month")
    elif found := words.take(rf"({'|'.join(MONTH_WORDS)})(?: (\d{{4}}))?"):
        month = MONTH_WORDS.index(found[1]) + 1
        first = dt.date(int(found[2] or today.year + (month < today.month)), month, 1)
    else:
        return None
    return When(first, first.replace(day=calendar.monthrange(first.year, first.month)[1]))


def _weekday(today: dt.date, weekday: int, step: str | None) -> dt.date:
    coming = today + dt.timedelta((weekday - today.weekday() - 1) % 7 + 1)
    is_today = weekday == today.weekday()
    if is_today and not step:
        raise _either(today, coming)
    weeks = {"last": -1 - is_today, "this": -is_today, "afternext": 1}.get(step or "", 0)
    return coming + dt.timedelta(weeks=weeks)


def _later(day: dt.date, count: int, unit: str) -> dt.date:
    if unit != "month":
        return day + dt.timedelta(count * (7 if unit == "week" else 1))
    year, month = divmod(day.year * 12 + day.month - 1 + count, 12)
    return dt.date(year, month + 1, min(day.day, calendar.monthrange(year, month + 1)[1]))


def _either(one: dt.date, other: dt.date) -> RefusalError:
    a, b = long_day(one), long_day(other)
    return _refusal(Text(f"That can be {a.en} or {b.en}.", f"Das kann {a.de} oder {b.de} sein."))


def _refusal(*reasons: Text) -> RefusalError:
    text = sum(reasons, Text("", "")) + _ASK
    return RefusalError(text.en, text.de)

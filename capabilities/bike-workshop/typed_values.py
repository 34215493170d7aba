"""Reads the spans of time, time zones and lists of days that an owner types into the settings."""

import datetime as dt
import re
from functools import cache
from zoneinfo import ZoneInfo, available_timezones

from days import read_calendar_day
from language import RefusalError, fold
from shop import name_key

HOUR, DAY = 60, 1440
_UNITS = {
    "m|min|mins|minutes?|minuten": 1,
    "h|hrs?|hours?|std|stunden?": HOUR,
    "d|days?|tage?|tagen": DAY,
    "weeks?|wochen?": 7 * DAY,
}
_AMOUNT = re.compile(r"([0-9]{1,6}(?:[.,][0-9]{1,2})?) ?([a-z]*)\.? ?")


def read_minutes(text: str, bare_unit: int) -> int:
    """Such as "90 min", "1,5 Std." or "1:30". A number alone counts in `bare_unit` minutes."""
    words = re.sub(r"^([0-9]+):([0-5][0-9])( ?(h|std\.?))?$", r"\1h\2", fold(text))
    if words in ("", "none", "keine"):
        return 0
    total, unit = 0.0, bare_unit
    for number, name in _AMOUNT.findall(words):
        named = (minutes for pattern, minutes in _UNITS.items() if re.fullmatch(pattern, name))
        # After hours, a number alone is minutes: "1 h 30".
        unit = next(named, 0) if name else bare_unit if not total else int(unit == HOUR)
        total += float(number.replace(",", ".")) * unit
        if not unit:
            break
    if not unit or _AMOUNT.sub("", words):
        raise RefusalError(
            f"“{text}” is no span of time. Write it like 45 min, 1.5 h or 2 days.",
            f"„{text}“ ist keine Dauer. Schreib sie wie 45 Min., 1,5 Std. oder 2 Tage.",
        )
    return round(total)


def read_zone(text: str) -> ZoneInfo:
    if found := _zones().get(name_key(text)):
        return ZoneInfo(found)
    raise RefusalError(
        f"“{text}” names no time zone. Write one such as Europe/Berlin or London.",
        f"„{text}“ ist keine Zeitzone. Nimm eine wie Europe/Berlin oder London.",
    )


@cache
def _zones() -> dict[str, str]:
    """By their whole names and by their cities. Etc/GMT+1 is left out, as its sign is reversed."""
    names = sorted(name for name in available_timezones() if not re.search(r"GMT[+-]", name))
    cities = {name_key(name.rpartition("/")[2]): name for name in names}
    return cities | {name_key(name): name for name in names}


def split_days(text: str) -> list[str]:
    """Days in digits may be separated by spaces alone."""
    parts = filter(None, (part.strip() for part in re.split(r"[;\n]|,(?! ?[0-9]{4}\b(?!-))", text)))
    is_several = re.compile(r"(\d+[.-]\d\S*+\s*)+").fullmatch
    return [day for part in parts for day in (part.split() if is_several(part) else [part])]


def read_date(text: str, near: dt.date, direction: int) -> dt.date:
    """Without a year, it is the first such day from `near` on, or with -1 the last until then."""
    year, month, day = read_calendar_day(text)
    for candidate in [year] if year else range(near.year, near.year + 9 * direction, direction):
        try:
            date = dt.date(candidate, month, day)
        except ValueError:
            continue
        if year or (date - near).days * direction >= 0:
            return date
    raise RefusalError(f"There is no day “{text}”.", f"Den Tag „{text}“ gibt es nicht.")

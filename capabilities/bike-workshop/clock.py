"""Reads times of day as people say them, in English and German."""

import re
from dataclasses import dataclass

from day_words import Words
from language import RefusalError

_NOON, _DAY = 12 * 60, 24 * 60
# In hours, without the end.
_PERIODS = {
    "early morning": (0, 10),
    "late morning": (10, 12),
    "morning": (0, 12),
    "midday": (12, 14),
    "early afternoon": (12, 15),
    "late afternoon": (15, 18),
    "afternoon": (12, 18),
    "early evening": (17, 20),
    "evening": (17, 24),
    "anytime": (0, 24),
}
_PERIOD = "|".join(_PERIODS)
_TIME = r"\d\d?(?::\d\d)?(?: [ap]m)?"
_DIGITS = (
    (r"(\d\d?)[.:](\d\d)(?::00)?(?: oclock)?", r"\1:\2"),
    (r"(\d\d?) (?:oclock (\d\d)|(15|30|45))", r"\1:\2\3"),
    (r"(\d\d?) oclock", r"\1:00"),
)
_PHRASES = (
    (r"(12 |12:00 )?noon|(?<=before )midday|(?<=until )midday|(?<=after )midday", "12:00"),
    (r"halb (\d\d?)(?::00)?", r"30 minutes to \1"),
    (r"quarter (\d\d?)(?::00)?", r"45 minutes to \1"),
    (r"threequarters", "15 minutes to"),
    (r"half past", "30 minutes past"),
    (r"quarter", "15 minutes"),
    (r"(?<!from )(5|10|20|25) (past|after|to|before)", r"\1 minutes \2"),
)
# The last such phrase comes first, for "fünf vor halb drei".
_SHIFT = r"(\d\d?) minutes (past|after|to|before) (\d\d?)(?::(\d\d))?(?! minutes)"


@dataclass(frozen=True)
class Window:
    """Start times in minutes since midnight, both included."""

    first: int
    last: int
    # The customer asked for the first of them that is free.
    wants_earliest: bool = False


def read_time(text: str) -> Window:
    """A customer's time of day."""
    words = Words(text)
    # Alone, "Morgen" is the morning here.
    words.replace("^tomorrow$", "morning")
    words.replace(r"^(\d\d?)\.?$", r"at \1")
    if (window := take_time(words)) and words.are_used_up:
        return window
    raise RefusalError(
        f'"{text}" is not a clear time. Ask the customer for a time, such as 14:30.',
        f"„{text}“ ist keine eindeutige Uhrzeit. Frage nach einer Uhrzeit, etwa 14:30.",
    )


def read_clock(text: str) -> int:
    """A time in the owner's settings, in minutes since midnight. It may be 24:00."""
    words = Words(text)
    for pattern, replacement in _DIGITS:
        words.replace(pattern, replacement)
    if re.fullmatch(_TIME, words.text, re.ASCII) and (readings := _readings(words.text)):
        return min(readings)
    raise RefusalError(
        f'"{text}" is not a time. Write it like 9:00 or 17:30.',
        f"„{text}“ ist keine Uhrzeit. Beispiele: 9:00 oder 17:30.",
    )


def take_time(words: Words) -> Window | None:
    """Takes the time of day out of the words, if they have one."""
    wants_earliest = bool(words.take("earliest"))
    _write_in_digits(words)
    # A number with nothing to mark it as an hour may be a day of the month.
    words.replace(rf"(\d\d?) ((?:in )?(?:{_PERIOD}))", r"\1:00 \2")
    words.replace(r"at (\d\d?)", r"\1:00")
    period = words.take(_PERIOD)
    start, end = (60 * hour for hour in _PERIODS[period[0] if period else "anytime"])

    def minutes(time: str, limit: int = _DAY - 1) -> int:
        readings = [n for n in _readings(time) if n <= limit]
        if not readings:
            raise RefusalError(
                f"There is no time {time}. Ask the customer for the time.",
                f"Die Uhrzeit {time} gibt es nicht. Frage nach der Uhrzeit.",
            )
        # The period's end counts too, for "12 Uhr vormittags".
        return next((n for n in readings if start <= n <= end), -1)

    if found := words.take(rf"(?:from )?({_TIME}) (?:-|to|until) ({_TIME})") or words.take(
        rf"from ({_TIME}) and ({_TIME})"
    ):
        first, last = minutes(found[1]), minutes(found[2], _DAY) - 1
        if first + _NOON in _readings(found[1]) and first + _NOON <= last:
            first += _NOON
    elif found := words.take(rf"(?:after|from) ({_TIME})"):
        first, last = minutes(found[1]), end - 1
    elif found := words.take(rf"(?:before|until) ({_TIME})"):
        first, last = start, minutes(found[1], _DAY) - 1
    elif found := words.take(r"\d\d?(?::\d\d(?: [ap]m)?| [ap]m)"):
        first = last = minutes(found[0])
    else:
        return Window(start, end - 1, wants_earliest) if period or wants_earliest else None
    if not 0 <= first <= last:
        raise RefusalError(
            "The times contradict each other. Ask the customer for the time.",
            "Die Zeitangaben widersprechen sich. Frage nach der Uhrzeit.",
        )
    return Window(first, last, wants_earliest)


def _write_in_digits(words: Words) -> None:
    for pattern, replacement in (*_DIGITS, *_PHRASES):
        words.replace(pattern, replacement)
    while found := words.find(_SHIFT):
        shift = int(found[1]) if found[2] in ("past", "after") else -int(found[1])
        hour, minute = divmod(int(found[3]) * 60 + int(found[4] or 0) + shift, 60)
        words.put(found, f"{12 if hour == 0 and found[3] == '1' else hour}:{minute:02}")


def _readings(time: str) -> list[int]:
    """What a time in digits can mean, the likeliest first. Empty if it is impossible."""
    digits, _, half = time.partition(" ")
    hour, minute = (int(part or 0) for part in digits.partition(":")[::2])
    plain = hour * 60 + minute
    if minute > 59 or plain > _DAY or (half == "am" and hour > 12):
        return []
    if half and hour <= 12:
        return [plain % _NOON + (_NOON if half == "pm" else 0)]
    if digits.startswith("0") or hour >= 12:
        return [plain]
    return [plain + _NOON, plain] if hour <= 6 else [plain, plain + _NOON]

"""The bike workshop reads days and times as people say them, in English and German."""

import calendar
import datetime as dt
import importlib
import sys
import unicodedata
from contextlib import suppress
from functools import reduce
from zoneinfo import ZoneInfo

import pytest
from hypothesis import given
from hypothesis import strategies as st

from support import WORKSHOP
from support.capabilities import load
from support.checks import complaints
from support.inputs.properties import seeded

with pytest.MonkeyPatch.context() as patch:
    patch.setattr(sys, "path", [str(WORKSHOP), *sys.path])
    clock, days, day_words, language = map(
        importlib.import_module, ("clock", "days", "day_words", "language")
    )
RefusalError = language.RefusalError

BERLIN = ZoneInfo("Europe/Berlin")
WEDNESDAY = dt.datetime(2026, 12, 30, 11, tzinfo=BERLIN)
SUNDAY = dt.datetime(2027, 1, 31, 23, 30, tzinfo=BERLIN)

# What is understood, and the ways to say it.
ON_WEDNESDAY = {
    "2026-12-28": "Monday this week",
    "2026-12-29": "yesterday | gestern",
    "2026-12-30": "today | heute | this Wednesday | diesen Mittwoch | 30 December | the 30th",
    "2026-12-31": "tomorrow | Morgen | tomorrow, Thursday | morgen, Donnerstag | Do | tommorow | in a day",
    "2027-01-01": "the day after tomorrow | übermorgen | uebermorgen | ubermorgen | übermorgn | overmorgen | Friday | this Friday | next Friday | coming Friday | this coming Friday | nächsten Freitag | am kommenden Freitag | Fr. | on Friday, please | Firday | FREI\u200bTAG | übermorgen, in zwei Tagen",
    "2027-01-02": "in 3 days | in three days' time | in drei Tagen | Sonnabend | Sat | 3 days from now | Saturday this weekend",
    "2027-01-05": "Tue | Tues | Di. | next\u00a0 Tuesday | the fifth of January | 5.1. | 5. 1. 2027 | 05.01.27 | 5.1 | Jan 5th, 2027 | January 5 | 5 Jan | 05-Jan-2027 | Dienstag, den 5. Januar 2027 | am fünften Januar | 2027-01-05 | 2027/1/5 | 2027-01-05T00:00:00 | 2027-01-05T00:00:00.000Z | 2027-01-05T00:00:00+01:00 | Tuesday (2027-01-05) | 5 January next year | \uff15.\uff11.",
    "2027-01-06": "next Wednesday | in a week | in einer Woche | a week today | Mittwoch in einer Woche | Wednesday next week",
    "2027-01-07": "Thursday next week | next week on Thursday | nächste Woche Donnerstag | Donnerstag nächster Woche | morgen in einer Woche | a week from tomorrow",
    "2027-01-08": "a week from Friday | a week on Friday | übernächsten Freitag | the Friday after next | next Friday, 8 January",
    "2027-01-12": "Dienstag übernächste Woche | Tuesday the week after next",
    "2027-01-13": "in two weeks | in a fortnight | heute in 14 Tagen | in vierzehn Tagen | 13/1 | 1/13/2027 | 13-01-2027",
    "2027-01-15": "Freitag in zwei Wochen | Freitag in 14 Tagen | in two weeks on Friday | the 15th | am 15. | Friday the 15th | the 15th of next month",
    "2027-01-21": "January twenty-first | am einundzwanzigsten Januar | Donnerstag in KW 3",
    "2027-01-30": "in a month | in einem Monat",
    "2027-03-03": "am dritten März | 3. Maerz | 3/3",
    "2027-12-29": "29 December",
    "2028-02-29": "29 February",
    "2026-12-30..2027-01-03": "this week | diese Woche | KW 53",
    "2027-01-02..2027-01-03": "this weekend | am Wochenende | next weekend",
    "2027-01-04..2027-01-10": "next week | sometime next week | nächste Woche | in der kommenden Woche",
    "2027-01-09..2027-01-10": "nächste Woche am Wochenende",
    "2027-01-11..2027-01-17": "übernächste Woche | the week after next",
    "2027-01-18..2027-01-24": "KW 3 | KW3 2027 | week 3 | 3. Kalenderwoche",
    "2027-03-01..2027-03-31": "in March | im März 2027",
    "2026-12-30 00:00..11:59": "heute Morgen | this morning | heute früh",
    "2026-12-31 09:00": "morgen früh um 9 | tomorrow at 9. | tomorrow 9am | at 9 tomorrow morning",
    "2027-01-01 00:00..11:59": "Freitagmorgen | Freitag Morgen | Freitag am Morgen",
    "2027-01-01 15:00": "um 3 am Freitag | Friday 3 in the afternoon | Freitag so gegen 15 Uhr",
    "2027-01-02 09:00": "Saturday morning at 9 | Samstagvormittag 9 Uhr | 9 a.m. on Saturday",
    "2027-01-05 00:30": "2027-01-04T23:30:00Z",
    "2027-01-05 10:10": "5.1. 10.10 | Dienstag 10.10 Uhr | Dienstag um 10.10",
    "2027-01-05 14:30": "Dienstag um halb drei | Jan 5 2:30 pm | 2027-01-05 14:30 | 2027-01-05T14:30:00 | 2027-01-05T08:30-05:00",
    "2027-01-05 10:00..10:59": "2027-01-05 10:00-11:00 | Dienstag 10-11 Uhr",
    "2027-01-05 15:00..23:59": "Jan 5 after 3 | Dienstag ab 15 Uhr",
    "2027-07-06 10:00": "2027-07-06T08:00:00Z",
    "2027-01-04..2027-01-10 12:00..17:59": "nächste Woche nachmittags",
}
ON_SUNDAY = {
    "2027-01-31": "this Sunday | this weekend | the 31st",
    "2027-02-01": "Monday | this Monday | Monday next week",
    "2027-02-07": "next Sunday | Sonntag nächste Woche",
    "2027-02-28": "in a month",
    "2027-03-30": "the 30th",
    "2027-02-01..2027-02-07": "next week | some time next week",
    "2027-02-06..2027-02-07": "next weekend",
    "2028-01-17..2028-01-23": "KW 3",
}
VAGUE = " | soon | bald | after Easter | not Friday | nicht morgen | Friday or Saturday | Freitag bis Samstag | after Friday | before Friday 10:00 | Freitag nach dem 15. | every Friday | samstags | a Friday morning | in a few days | for 3 days | in -3 days | end of January | Anfang März | first Friday in March | Friday in March | the second week of January | 5-7 January afternoon | Friday 15 | 15 | at 3 pm | Wednesday | Dienstag in zwei Wochen | 5/1 | 05/01/2027 | Sontag | Thusday | Feiertag | überübermorgen"
IMPOSSIBLE = "31 February | 29.2.2027 | 2027-13-01 | 0.1. | the 32nd | KW 54 | tomorrow at 25:00 | 2027-01-05T25:00 | 0000-01-01 | 0001-01-01T00:30+14:00 | 9999-12-31T23:59Z | KW 52 9999 | in 99999999999999999999 days | \u0665.\u0661."
CONTRADICTORY = "Tuesday 6 January 2027 | tomorrow, Friday | Freitag, morgen | tomorrow afternoon at 11 | heute, 5.1. | Friday morning at 15:00 | 15 January next week | Friday this weekend | this Friday, 15 January | Friday the 13th"
REFUSED = " | ".join((VAGUE, IMPOSSIBLE, CONTRADICTORY)).split(" | ")
TIMES = {
    "00:00": "12 am | 0:00",
    "03:00": "03:00 | 3 am | 3 in the morning",
    "09:00": "9 | nine o'clock | um neun | 09:00:00 | 9 Uhr morgens",
    "10:15": "quarter past ten | a quarter past 10 | Viertel nach zehn | viertel elf | ten fifteen",
    "12:00": "noon | 12 noon | 12 pm | 12 Uhr mittags",
    "12:30": "halb eins | half past twelve",
    "13:00": "1 | ein Uhr | um eins | 1 Uhr mittags",
    "14:00": "2 pm | 2PM | 2 p.m. | 14 Uhr | 14h | 14.00 | 2:00 | gegen zwei",
    "14:25": "fünf vor halb drei | twenty-five past two | 25 minutes past 2",
    "14:30": "halb drei | half past two | 14 Uhr 30 | 14h30 | 2.30pm",
    "14:45": "quarter to three | Viertel vor drei | dreiviertel drei",
    "19:00": "7 in the evening | abends um 7",
    "00:00..11:59": "morning | Morgen | vormittags | vor 12 | before noon | bis 12 Uhr",
    "00:00..23:59": "any time | egal",
    "12:00..17:59": "in the afternoon | nachmittags",
    "14:00..15:59": "between 2 and 4 | von 14 bis 16 Uhr | 2-4 pm | from 2 to 4",
    "15:00..17:59": "late afternoon | nachmittags ab 3",
    "15:00..23:59": "after 3 pm | nach 15 Uhr",
    "19:00..20:59": "7-9 pm",
}


def each(table):
    return [(text, meaning) for meaning, texts in table.items() for text in texts.split(" | ")]


def span(first, last):
    return f"{first}" if first == last else f"{first}..{last}"


def shown(window):
    return span(*(f"{n // 60:02}:{n % 60:02}" for n in (window.first, window.last)))


def understood(text, now):
    when = days.read_when(text, now)
    return span(when.first, when.last) + (f" {shown(when.time)}" if when.time else "")


def outcome(text, now=WEDNESDAY):
    with suppress(RefusalError):
        return understood(text, now)
    return None


def refusal(read, *arguments):
    with pytest.raises(RefusalError) as refused:
        read(*arguments)
    return refused.value.text


@pytest.mark.parametrize(("text", "meaning"), each(ON_WEDNESDAY))
def test_a_day_at_the_years_end(text, meaning):
    assert understood(text, WEDNESDAY) == meaning


@pytest.mark.parametrize(("text", "meaning"), each(ON_SUNDAY))
def test_a_day_on_a_sunday(text, meaning):
    assert understood(text, SUNDAY) == meaning


@pytest.mark.parametrize("text", REFUSED)
def test_a_refusal_says_what_to_ask(text):
    said = refusal(days.read_when, text, WEDNESDAY)
    assert "Ask the customer" in said.en
    assert "Frage" in said.de


@pytest.mark.parametrize(
    ("text", "dates"),
    [
        ("Wednesday", ["30 December 2026", "6 January 2027"]),
        ("Tuesday in two weeks", ["12 January 2027", "19 January 2027"]),
        ("5/1", ["5 January", "1 May"]),
        ("Tuesday 6 January 2027", ["Wednesday, 6 January 2027"]),
        ("Friday at 25:00", ["Friday, 1 January 2027"]),
        ("Friday or so", ["Friday, 1 January 2027"]),
    ],
)
def test_a_refusal_names_what_was_understood(text, dates):
    said = refusal(days.read_when, text, WEDNESDAY).en
    assert [date for date in dates if date in said] == dates


def test_a_span_is_not_a_day():
    assert days.read_when("morgen", WEDNESDAY).day == dt.date(2026, 12, 31)
    said = refusal(lambda: days.read_when("next week", WEDNESDAY).day)
    assert "4 January 2027 to Sunday, 10 January 2027" in said.en


@pytest.mark.parametrize(("text", "meaning"), each(TIMES))
def test_a_time(text, meaning):
    assert shown(clock.read_time(text)) == meaning


@pytest.mark.parametrize(
    "text",
    ["", "later", "24:00", "9:60", "14 am", "morning at 15:00", "9 or 10", "16-14", "half three"],
)
def test_an_unclear_time_is_refused(text):
    assert "Ask the customer" in refusal(clock.read_time, text).en


def test_no_tool_takes_a_day_or_a_time_of_over_100_characters():
    names = {"date", "time", "until", "first_day", "last_day"}
    for tool in load(WORKSHOP).tools.values():
        for name in names & tool.spec.input_schema.get("properties", {}).keys():
            said = complaints(tool, {name: "Friday".ljust(101)})
            assert any(one.startswith(f"{name}: got") for one in said), (tool.ability, said)


def test_the_owners_times():
    read = {"9": 540, "9:00": 540, "09.30": 570, "9 Uhr": 540, "5pm": 1020, "17h": 1020, "5": 300}
    assert {text: clock.read_clock(text) for text in read} == read
    assert clock.read_clock("24:00") == 1440
    for text in ("", "24:01", "25", "9:75", "morning", "9-17"):
        refusal(clock.read_clock, text)


def test_the_owners_days():
    read = dict.fromkeys(("24.12.", "24.12", "24 December", "Dec 24", "12-24"), (None, 12, 24))
    read |= dict.fromkeys(("2027-03-26", "26.3.2027"), (2027, 3, 26))
    read |= {"1. Mai": (None, 5, 1), "05-01": (None, 5, 1), "02-29": (None, 2, 29)}
    assert {text: days.read_calendar_day(text) for text in read} == read
    for text in ("", "02-31", "5/1", "2027-02-29", "Easter", "15.", "24.12. 25.12."):
        refusal(days.read_calendar_day, text)


@seeded(60)
@given(st.dates(dt.date(2000, 1, 1), dt.date(2098, 1, 1)), st.integers(0, 364))
def test_any_date_reads_back(today, ahead):
    now = dt.datetime.combine(today, dt.time(12), BERLIN)
    day = today + dt.timedelta(ahead)
    weekday, month = language.WEEKDAYS[day.weekday()], language.MONTHS[day.month - 1]
    year, week, _ = day.isocalendar()
    for text in (
        f"{day}",
        f"{day}T00:00:00Z",
        f"{day:%d.%m.%y}",
        f"{day.day}.{day.month}.",
        f"{weekday.de}, den {day.day}. {month.de}",
        f"{weekday.en[:3]}, {month.en[:3]} {day.day}th, {day.year}",
        f"{day.day} {month.en} at 10",
        f"{weekday.de[:2]} KW {week} {year}",
        f"in {ahead} days",
        f"heute in {ahead} Tagen",
    ):
        assert days.read_when(text, now).day == day, text


@seeded(40)
@given(st.dates(dt.date(2000, 1, 1), dt.date(2098, 1, 1)), st.integers(0, 6), st.integers(1, 9))
def test_a_weekday_is_the_one_that_a_wall_calendar_shows(today, weekday, weeks):
    now, name = dt.datetime.combine(today, dt.time(23, 59), BERLIN), language.WEEKDAYS[weekday]
    months = [(today.year + (today.month + n) // 12, (today.month + n) % 12 + 1) for n in range(-1, 4)]  # fmt: skip
    rows = {tuple(row) for month in months for row in calendar.Calendar().monthdatescalendar(*month)}  # fmt: skip
    column = [row[weekday] for row in sorted(rows) if row[-1] >= today]
    coming = [day for day in column if day > today]
    meant = {
        f"next {name.en} | nächsten {name.de}": coming[0],
        f"the {name.en} after next | übernächsten {name.de}": coming[1],
        f"{name.en} this week | diese Woche {name.de}": column[0],
        f"{name.en} next week | {name.de} nächster Woche": column[1],
        # None where people disagree, so that it must be refused.
        f"{name.en} | am {name.de}": None if column[0] == today else coming[0],
        f"{name.en} in {weeks} weeks | {name.de} in {7 * weeks} Tagen": (
            None if column[0] < today else column[weeks]
        ),
    }
    for texts, day in meant.items():
        for text in texts.split(" | "):
            assert outcome(text, now) == (day and str(day)), text


@seeded(40)
@given(st.integers(7, 18), st.integers(0, 59), st.sampled_from(["Friday", "5.1.", "in 3 days"]))
def test_any_time_of_a_working_day_reads_back(hour, minute, day):
    time, on_the_dial = dt.time(hour, minute), (hour - 1) % 12 + 1
    for said in (
        f"{time:%H:%M}",
        f"um {hour}.{minute:02} Uhr",
        f"{hour} Uhr {minute:02}",
        f"{hour}h{minute:02}",
        f"at {on_the_dial}:{minute:02}",
        f"{on_the_dial}.{minute:02}{'am' if hour < 12 else 'pm'}",
        f"at {minute} minutes past {on_the_dial}",
        f"um {60 - minute} Minuten vor {on_the_dial % 12 + 1}",
    ):
        assert shown(clock.read_time(said)) == f"{time:%H:%M}", said
        for text in (f"{day} {said}", f"{said}, {day}"):
            assert outcome(text) == f"{outcome(day)} {time:%H:%M}", text


# With anything after it, that "9." could be the ninth, and is refused.
PHRASES = st.sampled_from([text for text, _ in each(ON_WEDNESDAY) if text[-3:] != " 9."] + REFUSED)
TYPINGS = [
    str.upper,
    str.title,
    lambda text: unicodedata.normalize("NFD", text),
    lambda text: text.replace(" ", " \xa0").replace("'", "\u2019"),
    lambda text: text.replace("ü", "ue").replace("ä", "ae"),
    lambda text: f"\u200e {text}\r\n",
    lambda text: f'"{text}"',
    lambda text: f"bitte {text}",
    lambda text: f"{text}, please!",
]


@seeded(100)
@given(PHRASES, st.lists(st.sampled_from(TYPINGS), min_size=1, max_size=3))
def test_the_way_of_typing_changes_nothing(text, typings):
    assert outcome(reduce(lambda typed, typing: typing(typed), typings, text)) == outcome(text)


@seeded(100)
@given(
    PHRASES, st.sampled_from(["not", "nicht", "except", "außer", "or", "never", "❌"]), st.data()
)
def test_no_word_that_could_change_the_meaning_is_passed_over(text, word, data):
    words = text.split()
    words.insert(data.draw(st.integers(0, len(words))), word)

    assert outcome(" ".join(words)) is None


PIECES = st.sampled_from(sorted(set(day_words.MEANINGS.values()))) | st.sampled_from(
    ["0", "5", "31.", "99", "999", "9999", "0001", "5.1.", "9999-12-31", "24:00", "-", "1/2"]
)


@seeded(300)
@given(st.text(max_size=100) | st.lists(PIECES, max_size=5).map(" ".join))
def test_any_text_is_read_or_refused(text):
    with suppress(RefusalError):
        when = days.read_when(text, WEDNESDAY)
        assert when.first <= when.last
    with suppress(RefusalError):
        window = clock.read_time(text)
        assert 0 <= window.first <= window.last < 1440
    for read in (clock.read_clock, days.read_calendar_day):
        with suppress(RefusalError):
            read(text)

"""No mechanic is booked twice, and a diary of 0.2.0 opens whole."""

import datetime as dt
import itertools
import sqlite3
import tarfile
from contextlib import closing, suppress
from zoneinfo import ZoneInfo

from hypothesis import given, settings
from hypothesis import strategies as st

from selu_kit import ToolError
from support.workshop import FRIDAY, STAFF, Workshop, refusal
from upgrade.versions import archive_of

# On each of these days the clocks change in that zone: by an hour, by half an hour, or at midnight.
CHANGES = [
    ("Europe/Berlin", "2027-03-28"),
    ("Europe/Berlin", "2027-10-31"),
    ("Australia/Lord_Howe", "2027-04-04"),
    ("Australia/Lord_Howe", "2027-10-03"),
    ("America/Havana", "2027-03-14"),
    ("America/Havana", "2027-11-07"),
]
TIMES = st.integers(0, 19).map(lambda quarter: f"{quarter // 4:02}:{quarter % 4 * 15:02}")
STEPS = st.lists(
    st.tuples(
        st.sampled_from(["book", "book", "walk_in", "move", "cancel", "change_team"]),
        TIMES,
        st.integers(0, 5),
    ),
    min_size=5,
    max_size=25,
)


def take_step(workshop, day, kind, time, choice):
    wish = {"date": day, "time": time, "name": "Ada", "service": f"Job {choice % 3}"}
    if kind == "book":
        workshop.book(**wish)
    elif kind == "walk_in":
        workshop.book_walk_in(user=STAFF, **wish)
    elif kind == "move":
        workshop.move_appointment(user=STAFF, booking_number=choice + 1, time=time)
    elif kind == "cancel":
        workshop.cancel_appointment(user=STAFF, booking_number=choice + 1)
    else:
        workshop.save(mechanics=[{"id": str(n), "name": f"M{n}"} for n in {1, 1 + choice % 3}])


def stored_intervals(workshop, zone):
    """Reads the file itself, and works out the real instants without the workshop's code."""
    with closing(sqlite3.connect(workshop.folder / "bookings.sqlite3")) as database:
        rows = database.execute("SELECT mechanic, date, time, minutes FROM bookings").fetchall()
    for mechanic, date, time, minutes in rows:
        local = dt.datetime.fromisoformat(f"{date}T{time}").replace(tzinfo=ZoneInfo(zone))
        assert dt.datetime.fromtimestamp(local.timestamp(), local.tzinfo).time() == local.time()
        yield mechanic, local.timestamp(), local.timestamp() + minutes * 60


@settings(max_examples=60, deadline=None)
@given(st.sampled_from(CHANGES), st.lists(st.integers(5, 150), min_size=3, max_size=3), STEPS)
def test_no_mechanic_is_booked_twice(tmp_path_factory, change, durations, steps):
    zone, day = change
    workshop = Workshop(tmp_path_factory.mktemp("diary"))
    hours = {"opens_at": "00:00", "closes_at": "08:00", "closed_on": [], "start_every": "15"}
    services = [{"name": f"Job {n}", "duration": str(each)} for n, each in enumerate(durations)]
    team = [{"name": "M1"}, {"name": "M2"}]
    saved = workshop.save(
        time_zone=zone, services=services, mechanics=team, max_bookings=0, **hours
    )
    assert saved["errors"] == []
    workshop.book(date=day, time="01:00", service="Job 0")

    for step in steps:
        with suppress(ToolError):
            take_step(workshop, day, *step)
        for one, other in itertools.pairwise(sorted(stored_intervals(workshop, zone))):
            assert one[0] != other[0] or one[2] <= other[1]


def test_an_appointment_keeps_its_length_when_the_clocks_change(workshop):
    workshop.save(
        opens_at="1", closes_at="6", closed_on=[], services=[{"name": "Long", "duration": "90"}]
    )
    book = lambda date: workshop.book(date=date, time="01:00", service="Long")["until"]

    assert (book("2027-03-28"), workshop.times("2027-03-28")) == ("03:30", ["04:00"])
    assert (book("2027-10-31"), workshop.times("2027-10-31")) == ("02:30", ["03:00", "04:00"])


def diary_of_the_release(folder):
    """Has the code of 0.2.0 write three bookings, and cancel the last."""
    with tarfile.open(archive_of("0.2.0")) as archive:
        source = archive.extractfile("capabilities/bike-workshop/diary.py").read()
    release = {"__name__": __name__}
    exec(source, release)
    with release["open_diary"](folder) as diary:
        for time, name in (("09:30", "Ada"), ("12:00", "Ünï 🚲"), ("15:00", "Cancelled")):
            last = diary.add(dt.date.fromisoformat(FRIDAY), time, name, "tyre_change", "1")
        diary.remove(last)
    release["_connect"](folder).close()


def test_a_diary_of_the_release_opens_whole(workshop):
    diary_of_the_release(workshop.folder)
    workshop.site["WP_TIME_ZONE"] = "+00:00"
    listed = workshop.list_appointments()["appointments"]

    assert [
        (b["booking_number"], b["date"], b["time"], b["name"], b["service"]) for b in listed
    ] == [
        (1, FRIDAY, "09:30", "Ada", "tyre_change"),
        (2, FRIDAY, "12:00", "Ünï 🚲", "tyre_change"),
    ]
    assert workshop.times() == ["11:00", "13:00", "14:00", "15:00", "16:00"]
    assert workshop.free_slots(date=FRIDAY)["time_zone"] == "Europe/Berlin"
    # It has no limit until one is set, and the cancelled number is not given out again.
    assert [workshop.book(time=f"{hour}:00")["booking_number"] for hour in (13, 14)] == [4, 5]
    workshop.save(max_bookings=3, mechanics=[{"name": "Anna"}, {"name": "Ben"}])
    assert "for one customer is 3" in refusal(workshop.book, time="15:00")
    assert workshop.book(user=2, time="12:00")["mechanic"] == "Ben"


def test_a_diary_of_a_later_version_is_left_alone(workshop):
    with closing(sqlite3.connect(workshop.folder / "bookings.sqlite3")) as database:
        database.execute("PRAGMA user_version = 3")

    assert "A later version" in refusal(workshop.book)

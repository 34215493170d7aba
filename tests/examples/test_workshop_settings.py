"""The workshop understands settings as an owner types them, or refuses them at their field."""

import pytest

from support.workshop import FRIDAY, MONDAY, SATURDAY, STAFF, TUESDAY, refusal

WEEK = ["Monday", "Tuesday", "Wednesday", "Thursday", "Friday", "Saturday", "Sunday"]


def service(duration, name="Wash", **more):
    return {"services": [{"name": name, "duration": duration, **more}]}


def test_the_defaults_are_accepted_as_they_are(workshop):
    answer = workshop.check_settings()

    assert (answer["errors"], answer["warnings"]) == ([], [])
    assert workshop.times() == [f"{hour:02}:00" for hour in range(9, 17)]


@pytest.mark.parametrize(
    ("name", "typed", "saved"),
    [
        ("opens_at", "8", "08:00"),
        ("opens_at", " 8.30 Uhr", "08:30"),
        ("closes_at", "6 pm", "18:00"),
        ("time_zone", "Berlin", "Europe/Berlin"),
        ("time_zone", "new york", "America/New_York"),
        ("time_zone", "europe/london", "Europe/London"),
        ("start_every", "30", "30 min"),
        ("start_every", "1,5 Std.", "90 min"),
        ("start_every", "1:30", "90 min"),
        ("start_every", "1 h 15", "75 min"),
        ("booking_notice", "2", "2 h"),
        ("booking_notice", "2 Tage", "48 h"),
        ("cancellation_notice", "none", "0 min"),
    ],
)
def test_a_value_is_saved_as_it_was_understood(workshop, name, typed, saved):
    assert workshop.save(**{name: typed})["settings"][name] == saved
    assert workshop.save()["settings"][name] == saved


@pytest.mark.parametrize(
    ("settings", "field", "cause"),
    [
        ({"opens_at": "18:00", "closes_at": "09:00"}, ["closes_at"], "09:00 is not after 18:00"),
        ({"closes_at": "5"}, ["closes_at"], "like 17:00 or 5 pm"),
        ({"opens_at": ""}, ["opens_at"], "missing"),
        ({"opens_at": "16:30"}, ["services", 0, "duration"], "fits no day"),
        ({"holidays": "01-01, 02-31"}, ["holidays"], "31"),
        ({"holidays": "24.12. " * 60 + "Ostern"}, ["holidays"], "24.12."),
        ({"holidays": "5/1"}, ["holidays"], "5/1"),
        ({"time_zone": "Atlantis"}, ["time_zone"], "names no time zone"),
        ({"time_zone": "../../etc/passwd"}, ["time_zone"], "names no time zone"),
        ({"time_zone": "GMT+1"}, ["time_zone"], "names no time zone"),
        ({"closed_on": WEEK}, ["closed_on"], "Leave a day open"),
        ({"start_every": "0"}, ["start_every"], "not between"),
        ({"start_every": "soon"}, ["start_every"], "no span of time"),
        ({"start_every": "30-45"}, ["start_every"], "no span of time"),
        ({"booking_notice": "-2 h"}, ["booking_notice"], "no span of time"),
        ({"booking_notice": "2 years"}, ["booking_notice"], "no span of time"),
        ({"mechanics": []}, ["mechanics"], "at least one row"),
        ({"mechanics": [{"name": "A", "days": []}]}, ["mechanics", 0, "days"], "at least one day"),
        ({"mechanics": [{"name": "A", "days": ["Monday"]}]}, ["mechanics"], "no time"),
        ({"mechanics": [{"name": "Jörg"}, {"name": "joerg"}]}, ["mechanics", 1, "name"], "earlier"),
        ({"breaks": [{"from": "0:00", "until": "24:00"}]}, ["breaks"], "no time"),
        ({"breaks": [{"from": "13", "until": "12"}]}, ["breaks", 0, "until"], "not after"),
        ({"other_hours": [{"days": ["Monday"], "opens_at": "9", "closes_at": "12"}]}, ["other_hours", 0, "days"], "Closed on"),
        ({"closed_periods": [{"first_day": "20.8.", "last_day": "5.8."}]}, ["closed_periods", 0, "last_day"], "before the first"),
        ({"closed_periods": [{"first_day": "2.8.2027", "last_day": "1.8.2027"}]}, ["closed_periods", 0, "last_day"], "before the first"),
        ({"closed_periods": [{"reason": "Trade fair"}]}, ["closed_periods", 0, "first_day"], "missing"),
        (service("9 h"), ["services", 0, "duration"], "at most 8 h"),
        (service("1 h", name=""), ["services", 0, "name"], "missing"),
    ],
)  # fmt: skip
def test_a_value_is_refused_at_its_field(workshop, settings, field, cause):
    first = workshop.save(**settings)["errors"][0]

    assert first["field"] == field
    assert cause in first["message"]


@pytest.mark.parametrize(
    "typed",
    ["02-05 02-06", "5.2., 6.2.", "5.2. 6.2.", "5. Februar;\n6 Feb", "Feb 5, 2027, 2027-02-06,"],
)
def test_holidays_are_read_in_any_usual_form(workshop, typed):
    assert workshop.save(holidays=typed)["errors"] == []
    assert refusal(workshop.book).endswith(
        f"closed. The next free slot is Tuesday {TUESDAY} at 09:00."
    )


@pytest.mark.parametrize(
    ("typed", "saved"),
    [
        (("1.2.", "6.2."), ("2027-02-01", "2027-02-06")),
        (("24.12.", "2.1."), ("2027-12-24", "2028-01-02")),
        (("24.12.2028", "2.1."), ("2028-12-24", "2029-01-02")),
        (("3 May", ""), ("2027-05-03", "2027-05-03")),
    ],
)
def test_a_closed_period_gets_its_years(workshop, typed, saved):
    periods = [dict(zip(("first_day", "last_day"), typed, strict=True))]
    [row] = workshop.save(closed_periods=periods)["settings"]["closed_periods"]

    assert (row["first_day"], row["last_day"]) == saved


def test_each_weekday_has_its_hours_and_breaks(workshop):
    workshop.save(
        closed_on=["Sunday"],
        other_hours=[{"days": ["Saturday"], "opens_at": "10", "closes_at": "13"}],
        breaks=[{"days": ["Monday", "Friday"], "from": "12:00", "until": "13:30"}],
        closed_periods=[{"first_day": "9.2.", "last_day": "12.2.", "reason": "Trade fair"}],
    )

    assert workshop.times(SATURDAY) == ["10:00", "11:00", "12:00"]
    assert workshop.times(MONDAY) == ["09:00", "10:00", "11:00", "13:30", "14:30", "15:30"]
    assert "closed on Sunday. " in refusal(workshop.times, date="Sunday")
    assert "closed from 2027-02-09 to 2027-02-12 (Trade fair)" in refusal(
        workshop.book, date=TUESDAY
    )


def test_a_day_on_which_nobody_works_is_closed(workshop):
    workshop.save(mechanics=[{"name": "Anna", "days": WEEK[:5]}])

    assert "closed on Sunday, Monday and Saturday" in refusal(workshop.book, date=SATURDAY)


def test_a_new_mechanic_inherits_nothing_and_a_removed_ones_blocks_lapse(workshop):
    anna, _ = workshop.save(mechanics=[{"name": "Anna"}, {"name": "Ben"}])["settings"]["mechanics"]
    workshop.book_walk_in(
        user=STAFF, date="Saturday", time="9:00", name="Ada", service="repair", mechanic="Ben"
    )
    workshop.block_time(user=STAFF, date=FRIDAY, mechanic="Ben")

    assert len(workshop.save(mechanics=[anna, {"name": "Cara"}])["warnings"]) == 2
    assert len(workshop.times()) == 8
    assert [row["lane"] for row in workshop.show_diary(user=STAFF)["rows"]] == ["No mechanic"]


def test_renaming_keeps_bookings_and_a_removed_mechanics_hold_up_everyone(workshop):
    anna, ben = workshop.save(mechanics=[{"name": "Anna"}, {"name": "Ben"}])["settings"][
        "mechanics"
    ]
    workshop.book(user=1)
    bens = workshop.book(user=2)["booking_number"]
    workshop.cancel_appointment(date=FRIDAY)

    assert workshop.save(mechanics=[ben | {"name": "Benjamin"}, anna])["warnings"] == []
    assert workshop.list_appointments(user=2)["appointments"][0]["mechanic"] == "Benjamin"

    assert len(workshop.save(mechanics=[anna])["warnings"]) == 2
    assert "10:00" not in workshop.times()
    assert workshop.move_appointment(user=STAFF, booking_number=bens)["moved"]
    assert workshop.save()["warnings"] == []


def test_closing_a_day_lists_its_bookings(workshop):
    for hour in range(9, 17):
        workshop.book(user=hour, time=f"{hour}:00", name=f"Customer {hour}")
    workshop.book(date=SATURDAY)
    answer = workshop.save(holidays="5.2.")

    assert answer["warnings"][0].endswith("moved or cancelled: 8")
    assert answer["warnings"][1] == "• Repair on Friday, 5 February, 09:00, for Customer 9"
    rows = workshop.show_diary(user=STAFF, **answer["view"]["filters"])["rows"]
    assert [row["warning"] for row in rows] == ["It is a holiday, and the workshop is closed."] * 8


def test_the_time_zone_starts_as_the_sites(workshop):
    zones = {}
    for site_zone in ("Pacific/Pago_Pago", "+14:00", ""):
        workshop.site["WP_TIME_ZONE"] = site_zone
        zone = workshop.free_slots(date=FRIDAY)["time_zone"]
        zones[zone] = workshop.week_load(date=FRIDAY)["today"]
    workshop.save(time_zone="London")

    assert zones == {
        "Pacific/Pago_Pago": "2027-02-02",
        "UTC+14:00": "2027-02-04",
        "Europe/Berlin": "2027-02-03",
    }
    assert workshop.free_slots(date=FRIDAY)["time_zone"] == "Europe/London"


def test_settings_that_no_hook_has_checked_break_nothing_silently(workshop):
    workshop.settings = {"holidays": "02-31, 02-06", "time_zone": "Berlin"}
    assert len(workshop.times()) == 8
    assert "holiday" in refusal(workshop.book, date=SATURDAY)

    workshop.settings = {"opens_at": "18:00"}
    assert "must correct the workshop's setting closes_at" in refusal(workshop.times)

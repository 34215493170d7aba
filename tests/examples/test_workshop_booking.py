"""Booking, moving and cancelling at the workshop, with its mail and the staff's tools."""

import datetime as dt

import pytest

from support.workshop import FRIDAY, MONDAY, NOW, SATURDAY, STAFF, TUESDAY, refusal

TWO = [{"name": "Anna"}, {"name": "Ben", "days": ["Friday"]}]
SERVICES = [
    {"name": "Puncture", "name_de": "Platten", "duration": "30", "price": "15 €"},
    {"name_de": "Große Inspektion", "duration": "2 h"},
]


def test_a_day_and_time_may_be_given_in_words(workshop):
    booked = workshop.book(date="Saturday morning at 9", time="", service="Bremsenservice")

    assert list(booked.items())[:3] == [
        ("date", SATURDAY),
        ("weekday", "Saturday"),
        ("time", "09:00"),
    ]
    assert booked["service"] == "brake_service"
    assert workshop.book(date="übermorgen", time="2 pm", service="tire change")["date"] == FRIDAY


@pytest.mark.parametrize(
    ("wish", "cause"),
    [
        ({"time": ""}, "An exact time is missing. Free are 09:00, 10:00"),
        ({"time": "any time"}, "An exact time is missing."),
        ({"time": "afternoon"}, "16:00. Ask the customer which."),
        ({"date": "Friday at 9", "time": "10:00"}, "contradicts"),
        ({"time": "10:30"}, "No appointment starts at 10:30; they start at 09:00"),
        ({"service": "paint job"}, "It offers Inspection (1 h), Repair (1 h), "),
        ({"name": "  "}, "name is blank"),
        ({"phone": "unknown"}, "no phone number"),
    ],
)
def test_a_refusal_leads_with_the_day_and_books_nothing(workshop, wish, cause):
    message = refusal(workshop.book, **wish)

    assert message.startswith(f"Friday, 5 February 2027 ({FRIDAY}): ")
    assert cause in message
    assert workshop.list_appointments()["appointments"] == []


@pytest.mark.parametrize(
    ("date", "cause"),
    [
        (MONDAY, f"closed on Sunday and Monday. The next free slot is Tuesday {TUESDAY} at 09:00."),
        (
            "today",
            "10:00 today is in the past. The next free slot is Wednesday 2027-02-03 at 12:00.",
        ),
        ("0001-01-02", "in the past"),
        ("9999-12-31", "too far ahead"),
        ("next week", "Ask"),
    ],
)
def test_preparing_refuses_what_booking_would(workshop, date, cause):
    wish = {"date": date, "time": "10:00", "name": "Ada", "service": "repair"}

    assert cause in refusal(workshop.prepare_booking, **wish) == refusal(workshop.book, **wish)


def test_preparing_fixes_the_day_and_writes_nothing(workshop):
    workshop.site["WP_LOCALE"] = "de_DE"
    prepared = workshop.prepare_booking(date="Samstag 16 Uhr", name="Ada", service="bremsenservice")

    assert prepared == {
        "arguments": {"date": SATURDAY, "time": "16:00", "service": "brake_service", "name": "Ada"},
        "summary": "Bremsenservice am Samstag, 6. Februar, 16:00 Uhr, für Ada",
    }
    assert len(workshop.times(SATURDAY)) == 8
    assert "am Sonntag und Montag geschlossen" in refusal(workshop.book, date="Montag")


def test_services_have_their_own_names_durations_and_prices(workshop):
    workshop.save(services=SERVICES, start_every="30 min", closes_at="12:00")
    long = workshop.book(time="9:30", service="grosse inspektion")

    assert (long["service"], long["until"]) == ("grosse_inspektion", "11:30")
    assert workshop.times(service="Platten") == ["09:00", "11:30"]
    assert workshop.times(service="Große Inspektion") == []
    assert workshop.book(time="11:30", service="puncture")["price"] == "15 €"


def test_a_near_miss_is_not_taken_where_one_letter_matters(workshop):
    workshop.save(services=[{"name": "Inspection S", "duration": "60"}])

    assert "no service “Inspection L”" in refusal(workshop.book, service="Inspection L")


def test_one_call_finds_the_next_free_times(workshop):
    workshop.save(services=SERVICES, closes_at="13:00")
    soonest = workshop.next_free(service="Große Inspektion")
    later = workshop.next_free(service="Platten", date="Saturday afternoon")

    assert [day["date"] for day in soonest["next_free"]] == ["2027-02-04", FRIDAY, SATURDAY]
    assert soonest["next_free"][0]["times"] == ["09:00", "10:00", "11:00"]
    assert (later["date"], later["next_free"][0]["times"]) == (SATURDAY, ["12:00"])
    assert later["services"] == ["Puncture (30 min, 15 €)"]
    assert "closed" not in later
    assert "closed on Sunday and Monday" in workshop.next_free(date=MONDAY)["closed"]


def test_each_mechanic_takes_one_booking_on_their_days(workshop):
    workshop.save(mechanics=TWO)

    assert [workshop.book(user=user)["mechanic"] for user in (1, 2)] == ["Anna", "Ben"]
    assert "10:00 is already taken" in refusal(workshop.book, user=3)
    workshop.book(date=SATURDAY)
    assert "already taken" in refusal(workshop.book, user=3, date=SATURDAY)


def test_a_customer_holds_at_most_three_upcoming_bookings(workshop):
    for hour in (9, 10, 11):
        workshop.book(time=f"{hour}:00")
    assert "for one customer is 3" in refusal(workshop.book, time="12:00")
    assert workshop.move_appointment(booking_number=1, time="15:00")["moved"]

    workshop.now += dt.timedelta(days=2, minutes=-30)
    assert workshop.book(date=SATURDAY)
    workshop.save(max_bookings=0)
    for hour in range(11, 17):
        workshop.book(date=SATURDAY, time=f"{hour}:00")


def test_notice_binds_customers_and_not_staff(workshop):
    workshop.save(booking_notice="2 h", cancellation_notice="1 day")
    assert workshop.times("today") == ["14:00", "15:00", "16:00"]
    assert "needs 2 h of notice" in refusal(workshop.book, date="today", time="12:00")
    assert workshop.book(user=STAFF, date="today", time="12:00")

    number = workshop.book(date="tomorrow")["booking_number"]
    assert "until 24 h before" in refusal(workshop.cancel_appointment, booking_number=number)
    assert "until 24 h before" in refusal(workshop.move_appointment, date=FRIDAY)
    assert workshop.cancel_appointment(user=STAFF, booking_number=number)["cancelled"]


def test_a_customer_can_cancel_late_what_the_shop_cannot_keep(workshop):
    workshop.book(date="tomorrow")
    workshop.save(cancellation_notice="2 days", holidays="4.2.")

    assert workshop.cancel_appointment(date="tomorrow")["cancelled"]


def test_a_move_keeps_the_owner_the_number_and_the_details(workshop):
    booked = workshop.book(phone="030 1234", note="Squeaks")
    moved = workshop.move_appointment(user=STAFF, booking_number=1, date=SATURDAY)
    [listed] = workshop.list_appointments()["appointments"]

    assert moved["summary"] == "Moved: Repair on Saturday, 6 February, 10:00, for Ada"
    assert [key for key in listed if listed[key] != booked[key]] == ["date", "weekday", "summary"]
    assert "10:00" in workshop.times()


def test_a_move_may_overlap_its_own_place_and_a_refused_one_changes_nothing(workshop):
    workshop.save(services=SERVICES)
    workshop.book(service="Große Inspektion")
    workshop.book(user=2, time="13:00", service="Platten")

    assert workshop.move_appointment(time="11:00")["until"] == "13:00"
    assert "already taken" in refusal(workshop.move_appointment, time="12:00")
    again = workshop.move_appointment(time="11:00")
    assert (again["time"], again["moved"], "notify" in again) == ("11:00", False, False)


def test_a_booking_is_found_by_its_day_and_never_guessed(workshop):
    workshop.book(user=2, time="09:00")
    workshop.book()
    assert "no upcoming appointment then" in refusal(workshop.cancel_appointment, date=SATURDAY)
    assert "You have booking_number 2: Repair on Friday" in refusal(
        workshop.cancel_appointment, service="Inspektion"
    )

    workshop.book(date=SATURDAY)
    assert "Ask which booking is meant" in refusal(workshop.move_appointment, time="15:00")
    assert "Ask which booking is meant" in refusal(workshop.cancel_appointment)
    for tool in (workshop.move_appointment, workshop.cancel_appointment):
        others, unknown = (refusal(tool, booking_number=number) for number in (1, 7))
        assert others.replace("number 1", "number 7") == unknown
    assert workshop.cancel_appointment(date="Saturday")["booking_number"] == 3


def test_a_cancellation_finds_a_booking_by_its_service_or_as_the_only_one(workshop):
    workshop.book(user=2, time="09:00")
    workshop.book()
    workshop.book(date=SATURDAY, service="tyre_change")

    assert workshop.cancel_appointment(service="Reifenwechsel")["booking_number"] == 3
    assert workshop.cancel_appointment()["booking_number"] == 2
    assert "no upcoming appointment" in refusal(workshop.cancel_appointment)


def test_null_is_the_same_as_leaving_an_argument_out(workshop):
    wish = {"date": "Friday at 10", "name": "Ada", "service": "repair"}
    nulls = {"time": None, "phone": None, "note": None}
    assert workshop.prepare_booking(**wish, **nulls) == workshop.prepare_booking(**wish)
    assert workshop.next_free(service=None, date=None) == workshop.next_free()
    assert workshop.times(service=None) == workshop.times()

    workshop.book_appointment(**wish, **nulls)
    moved = workshop.move_appointment(booking_number=None, date=None, time="11", mechanic=None)
    assert (moved["date"], moved["time"]) == (FRIDAY, "11:00")
    assert workshop.cancel_appointment(booking_number=None, date=None, service=None)["cancelled"]


@pytest.mark.parametrize("date", ["same day", "Same day as booked.", "am selben Tag"])
def test_a_move_can_keep_the_day_and_only_staff_choose_the_mechanic(workshop, date):
    workshop.save(mechanics=TWO)
    workshop.book()
    moved = workshop.move_appointment(date=date, time="15:00", mechanic="Ben")

    assert (moved["date"], moved["time"], moved["mechanic"]) == (FRIDAY, "15:00", "Anna")


@pytest.mark.parametrize(
    ("date", "time", "start"),
    [
        ("first slot on Friday", "", "10:00"),
        ("Friday afternoon", "earliest", "12:00"),
        ("Freitag, frühestmöglich", "ab 14 Uhr", "14:00"),
    ],
)
def test_the_earliest_time_is_the_first_free_one(workshop, date, time, start):
    workshop.book(user=2, time="09:00")

    assert workshop.book(date=date, time=time)["time"] == start


def test_an_approval_to_cancel_does_not_cover_a_booking_that_was_moved(workshop):
    workshop.book()
    arguments = workshop.prepare_cancellation(date="Friday")["arguments"]
    workshop.move_appointment(time="15:00")
    assert "no upcoming appointment" in refusal(workshop.cancel_appointment, **arguments)

    workshop.move_appointment(**workshop.prepare_move(time="10 Uhr")["arguments"])
    assert workshop.cancel_appointment(**arguments)["cancelled"]


def test_each_change_asks_for_one_mail_whose_event_replaces_the_last(workshop):
    answers = [
        workshop.book(user=7, note="Rear\nwheel"),
        workshop.move_appointment(user=STAFF, booking_number=1, time="15:00"),
        workshop.cancel_appointment(user=7, booking_number=1),
    ]
    booked, moved, cancelled = [mail for answer in answers for mail in answer["notify"]]
    events = [mail["event"] for mail in (booked, moved, cancelled)]

    assert {mail["user"] for mail in (booked, moved, cancelled)} == {"7"}
    assert [(e["id"], e["sequence"], e["cancelled"]) for e in events] == [
        ("1", 0, False), ("1", 1, False), ("1", 2, True),
    ]  # fmt: skip
    assert (events[1]["start"], events[1]["end"]) == (
        f"{FRIDAY}T14:00:00+00:00",
        f"{FRIDAY}T15:00:00+00:00",
    )
    assert booked["subject"]["de"] == "Gebucht: Reparatur am Freitag, 5. Februar, 10:00 Uhr"
    assert "Note: Rear wheel" in booked["text"]["en"]
    assert "Before: Friday, 5 February 2027, 10:00" in moved["text"]["en"]


def test_staff_book_a_walk_in_at_any_minute(workshop):
    workshop.save(mechanics=TWO, copy_to_staff=True)
    wish = {"date": "today", "time": "10:50", "name": "Walk-in", "service": "repair"}
    assert "Ben does not work then" in refusal(
        workshop.book_walk_in, user=STAFF, mechanic="ben", **wish
    )
    booked = workshop.book_walk_in(user=STAFF, **wish)

    assert (booked["until"], [mail["user"] for mail in booked["notify"]]) == ("11:50", ["staff"])
    assert "already taken" in refusal(workshop.book_walk_in, user=STAFF, **wish)
    assert workshop.list_appointments(user="")["appointments"] == []


def test_staff_block_time_for_one_mechanic_or_all(workshop):
    workshop.save(mechanics=TWO)
    workshop.book(time="13:00")
    blocked = workshop.block_time(user=STAFF, date=FRIDAY, time="12:30", until="15:00")
    workshop.block_time(user=STAFF, date=FRIDAY, last_day=SATURDAY, mechanic="Anna")

    assert blocked["summary"].endswith("to be moved or cancelled: 1.")
    assert workshop.times() == ["09:00", "10:00", "11:00", "15:00", "16:00"]
    assert workshop.times(SATURDAY) == []
    assert len(workshop.list_appointments(user=STAFF)["appointments"]) == 1

    workshop.cancel_appointment(user=STAFF, booking_number=blocked["booking_numbers"][0])
    assert len(workshop.times()) == 8


def test_a_block_says_whom_it_is_for_and_a_whole_day_has_no_times(workshop):
    workshop.save(mechanics=TWO)
    workshop.block_time(user=STAFF, date=FRIDAY)
    rows = workshop.show_diary(user=STAFF)["rows"]
    asked = workshop.prepare_cancellation(user=STAFF, booking_number=1)["summary"]

    assert [(row["title"], "time" in row) for row in rows] == [("Blocked for everyone", False)] * 2
    assert asked.startswith("Cancel Blocked time for everyone on Friday")
    assert [row["lane"] for row in workshop.show_diary(user=STAFF, mechanic="Ben")["rows"]] == [
        "Ben"
    ]


def test_the_limit_on_rows_counts_a_block_once_for_each_mechanic(workshop):
    workshop.save(mechanics=[{"name": f"Mechanic {n}"} for n in range(20)])
    workshop.block_time(user=STAFF, date=FRIDAY, last_day="2027-04-01")
    shown = workshop.show_diary(user=STAFF)

    assert (len(shown["rows"]), shown["notice"]) == (500, "Only 500 are shown.")


@pytest.mark.parametrize("tool", ["book_walk_in", "prepare_walk_in", "block_time", "prepare_block"])
def test_the_staffs_tools_refuse_customers(workshop, tool):
    assert refusal(getattr(workshop, tool), date=FRIDAY) == "Only staff can do that."
    assert refusal(workshop.show_diary) == "Only staff can do that."


def test_a_visitor_is_not_told_that_they_have_no_appointment(workshop):
    workshop.book()

    assert "not signed in" in workshop.list_appointments(user=0)["notice"]
    assert workshop.list_appointments(user=2) == {"appointments": []}


def test_a_search_finds_upcoming_and_past_bookings(workshop):
    workshop.book(name="Jörg Müller", phone="030 / 12 34")
    workshop.book(date=TUESDAY, name="Anna Müller", service="inspection", user=2)
    workshop.now = NOW + dt.timedelta(days=4)
    found = lambda search: [
        r["title"] for r in workshop.show_diary(user=STAFF, search=search)["rows"]
    ]

    assert found("") == found("#2") == found("inspektion") == ["Anna Müller"]
    assert found("MUELLER") == ["Anna Müller", "Jörg Müller"]
    assert found("0301234") == ["Jörg Müller"]
    assert found("%") == []


def test_erasing_leaves_no_trace_of_the_customer_in_the_files(workshop):
    workshop.book(name="Zenobia", phone="030 5550199", note="Purple tandem")
    workshop.book(date=TUESDAY, name="Zenobia")
    workshop.book(date=TUESDAY, time="11:00", name="Other", user=2)
    workshop.now = NOW + dt.timedelta(days=4)
    assert [record["Phone"] for record in workshop.export_user()["records"]] == [
        "030 5550199",
        None,
    ]

    assert workshop.erase_user()["removed"] == 2
    stored = b"".join(file.read_bytes() for file in workshop.folder.iterdir())
    assert [text for text in (b"Zenobia", b"5550199", b"tandem", b"Other") if text in stored] == [
        b"Other"
    ]
    assert workshop.export_user()["records"] == workshop.list_appointments()["appointments"] == []
    assert "10:00" not in workshop.times(TUESDAY)

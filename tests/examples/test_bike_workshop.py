"""The bike workshop's tools, called through a sidecar."""

import datetime as dt
import itertools
import json
from zoneinfo import ZoneInfo

import pytest

from support import WORKSHOP, at_once
from support.api import running_sidecar
from support.capabilities import future_date

weeks = itertools.count(0, 2)


class Shop:
    """A client of the workshop. The tests share one database, so each books in different weeks."""

    def __init__(self, api):
        self.api = api
        self.week = next(weeks)
        self.config = {}

    def day(self, weekday):
        return future_date(weekday, self.week)

    def ask(self, tool, user=1, staff=False, **arguments):
        caller = {"id": f"{self.week}-{user}", "staff": staff}
        answer = self.api.invoke(
            f"bike-workshop/{tool}", arguments, caller=caller, session=str(user), config=self.config
        ).json()
        return answer["result"] if "result" in answer else answer["error"]["message"]

    def book(self, date=None, time="10:00", name="A customer", **who):
        date = date or self.day("Tue")
        return self.ask(
            "book_appointment", date=date, time=time, name=name, service="inspection", **who
        )

    def numbers(self, **who):
        return [a["booking_number"] for a in self.ask("list_appointments", **who)["appointments"]]


@pytest.fixture(scope="module")
def api(best_runtime, tmp_path_factory):
    with running_sidecar(tmp_path_factory.mktemp("state"), [WORKSHOP], best_runtime) as sidecar:
        yield sidecar


@pytest.fixture
def shop(api):
    return Shop(api)


def test_booking_takes_a_slot_and_cancelling_frees_it(shop):
    slots = lambda: shop.ask("free_slots", date=shop.day("Tue"))
    all_times = [f"{hour:02}:00" for hour in range(9, 17)]
    assert (slots()["free"], slots()["times"]) == (8, all_times)

    number = shop.book()["booking_number"]
    assert (slots()["free"], "10:00" in slots()["times"]) == (7, False)

    assert shop.ask("cancel_appointment", booking_number=number)["cancelled"]
    assert slots()["times"] == all_times
    assert shop.book()["booking_number"] > number


@pytest.mark.parametrize("weekday", ["Sun", "Mon"])
def test_a_closed_day_is_refused_with_the_next_free_slot(shop, weekday):
    day = dt.date.fromisoformat(shop.day(weekday))
    tuesday = day + dt.timedelta(days=(1 - day.weekday()) % 7)
    shop.config = {"holidays": ""}

    for message in (shop.book(str(day)), shop.ask("free_slots", date=str(day))):
        assert "closed on Sunday and Monday" in message
        assert message.endswith(f"The next free slot is Tuesday {tuesday} at 09:00.")


def test_a_taken_slot_names_the_next_one(shop):
    shop.book(time="15:00")
    shop.book(time="16:00")

    assert shop.book(time="15:00", user=2).endswith(
        f"already taken. The next free slot is Wednesday {shop.day('Wed')} at 09:00."
    )


def test_impossible_requests_are_refused_with_their_reason(shop):
    assert "in the past" in shop.book("2020-01-07")
    assert "The next free slot is" in shop.book("0001-01-02")
    assert "too far ahead" in shop.book("9999-12-31")
    assert "too far ahead" in shop.ask("week_load", date="9999-12-31")
    assert "No appointment starts at 10:30" in shop.book(time="10:30")
    assert "name is blank" in shop.book(name="  ")
    assert "Ask" in shop.book("some day soon")
    assert shop.numbers() == []


def test_holidays_and_hours_are_settings(shop):
    shop.book(shop.day("Thu"), "10:00")
    holidays = f"{shop.day('Tue')}, {shop.day('Wed')[5:]}"
    shop.config = {"holidays": holidays, "opens_at": "08:30", "closes_at": "13:00"}

    assert shop.book().endswith(
        f"is closed. The next free slot is Thursday {shop.day('Thu')} at 08:30."
    )
    assert shop.ask("free_slots", date=shop.day("Thu"))["times"] == ["08:30", "11:30"]


def test_today_is_the_shops_today(shop):
    """At any moment, these two zones are on different dates."""
    todays = {}
    for zone in ("Pacific/Kiritimati", "Pacific/Pago_Pago"):
        shop.config = {"time_zone": zone}
        before = str(dt.datetime.now(ZoneInfo(zone)).date())
        todays[zone] = shop.ask("week_load", date=shop.day("Tue"))["today"]
        assert todays[zone] in (before, str(dt.datetime.now(ZoneInfo(zone)).date()))
    assert len(set(todays.values())) == 2

    shop.config = {"time_zone": "Atlantis"}
    assert "names no time zone" in shop.ask("week_load", date=shop.day("Tue"))


def test_the_weeks_load_names_no_customer(shop):
    shop.book(name="Secret Name")
    load = shop.ask("week_load", date=shop.day("Sun"))

    assert [(day["open"], day["booked"], day["free"]) for day in load["days"]] == [
        (False, 0, 0), (True, 1, 7), *[(True, 0, 8)] * 4, (False, 0, 0),
    ]  # fmt: skip
    assert "Secret" not in str(load)


def test_of_50_users_booking_one_slot_one_wins(shop):
    answers = at_once(50, lambda user: shop.book(user=user))

    assert sum(isinstance(answer, dict) for answer in answers) == 1
    assert sum("already taken" in answer for answer in answers) == 49


def test_parallel_bookings_of_mixed_lengths_never_share_a_mechanic(shop):
    services = [{"name": f"Job {minutes}", "duration": str(minutes)} for minutes in (15, 45, 120)]
    mechanics = [{"name": "Anna"}, {"name": "Ben"}]
    shop.config = {
        "services": json.dumps(services),
        "mechanics": json.dumps(mechanics),
        "start_every": "15",
    }

    def book(user):
        time, service = f"{10 + user % 8 // 4}:{user % 4 * 15:02}", services[user % 3]["name"]
        return shop.ask(
            "book_appointment", user, date=shop.day("Tue"), time=time, name="A", service=service
        )

    booked = sorted(
        (a["mechanic"], a["time"], a["until"]) for a in at_once(48, book) if isinstance(a, dict)
    )

    assert {mechanic for mechanic, _, _ in booked} == {"Anna", "Ben"}
    assert all(a[0] != b[0] or a[2] <= b[1] for a, b in itertools.pairwise(booked))


def test_one_customer_booking_in_parallel_gets_three(shop):
    answers = at_once(8, lambda hour: shop.book(time=f"{9 + hour}:00"))

    assert sum(isinstance(answer, dict) for answer in answers) == 3


def test_customers_list_and_cancel_their_own_and_staff_all(shop):
    mine = shop.book(user=1)["booking_number"]
    theirs = shop.book(user=2, time="11:00")["booking_number"]

    assert (shop.numbers(user=1), shop.numbers(user=2)) == ([mine], [theirs])
    assert "no upcoming appointment" in shop.ask("cancel_appointment", booking_number=theirs)
    assert {mine, theirs} <= set(shop.numbers(user=3, staff=True))
    assert shop.ask("cancel_appointment", user=3, staff=True, booking_number=theirs)["cancelled"]
    assert shop.numbers(user=2) == []


def test_a_name_stays_text(shop):
    name = "'); DROP TABLE bookings; -- <b>Ünï 🚲"
    shop.book(name=name)

    assert shop.ask("list_appointments")["appointments"][0]["name"] == name


def test_bookings_outlive_the_container_and_the_sidecar(shop):
    number = shop.book()["booking_number"]
    shop.api.crash()
    shop.api.start()

    assert shop.numbers() == [number]


def test_the_descriptions_say_when_the_shop_is_closed(api):
    closed = [t for t in api.catalog()["capabilities"][0]["tools"] if "closed" in t["description"]]

    assert len(closed) == 3
    assert all("closed on Sunday and Monday" in tool["description"] for tool in closed)

"""Identical calls run once, and rate limits hold for parallel calls."""

from collections import Counter

import pytest

from selu_bridge.core.ports import free_port
from support import at_once
from support.capabilities import future_date, write_probe

WISH = {"date": future_date("Wed"), "time": "11:00", "name": "A customer", "service": "repair"}
BOOK, CANCEL = "bike-workshop__book_appointment", "bike-workshop__cancel_appointment"


def test_an_identical_call_gets_the_first_outcome_marked_as_a_repeat(site):
    site.release("probe/echo", deduplicate_seconds=60)
    send = lambda body, user="customer": site.ours(
        user, "POST", "/tools/probe__echo", content=body
    ).json()
    first = send('{"a":1,"b":{"x":[],"y":"ü"}}')
    again = send('{ "b": {"y": "\\u00fc", "x": []}, "a": 1.0 }')

    assert "repeat" not in first
    assert (again["repeat"], again["result"]) == (True, first["result"])
    assert "repeat" not in send('{"a":1,"b":{"x":[],"y":"ü"}}', "other_customer")
    assert "repeat" not in send('{"a":1,"b":{"x":{},"y":"ü"}}')
    assert site.calls()[1]["repeat_of"] == site.calls()[0]["id"]


def test_identical_calls_at_once_run_once(site):
    site.release("probe/count")
    before = site.result("customer", "probe__count")["count"]
    site.release("probe/count", deduplicate_seconds=60)
    answers = at_once(8, lambda _: site.call("customer", "probe__count", {"seconds": 0.5}).json())

    assert {site.wait_for_outcome("customer", answer)["result"]["count"] for answer in answers} == {
        before + 1
    }
    assert sum("repeat" in answer for answer in answers) == 7


def test_of_identical_calls_that_do_not_run_each_gets_the_true_error(site):
    site.release("probe/typed", deduplicate_seconds=60)
    errors = at_once(6, lambda _: site.error("customer", "probe__typed", {"count": 6}))
    deep = site.ours(
        "customer", "POST", "/tools/probe__typed", content='{"a":' * 300 + "1" + "}" * 300
    )

    assert {error["code"] for error in errors} == {"selu_bridge_invalid_arguments"}
    assert deep.json()["code"] == "selu_bridge_too_large"


def test_the_window_ends_and_takes_the_stored_answer_with_it(site):
    site.release("probe/count", deduplicate_seconds=60)
    first = site.result("customer", "probe__count")["count"]
    assert site.calls()[0]["answer"]
    site.age_calls(minutes=2)

    assert site.calls()[0]["answer"] is None
    assert site.result("customer", "probe__count")["count"] == first + 1


def test_only_a_call_that_did_not_run_may_run_anew(site, sidecar):
    site.release("probe/misbehave", deduplicate_seconds=60)
    site.point_at(f"http://127.0.0.1:{free_port()}")
    assert site.error("customer", "probe__misbehave", {"how": "exit"})["data"]["ran"] == "no"
    site.point_at(sidecar.url, sidecar.token)
    died, again = (site.error("customer", "probe__misbehave", {"how": "exit"}) for _ in range(2))

    assert (died["code"], "repeat" in died["data"]) == ("selu_bridge_container_failed", False)
    assert (again["code"], again["data"]["repeat"], again["data"]["ran"]) == (
        died["code"],
        True,
        "maybe",
    )


def test_book_cancel_book_works_whether_the_customer_or_staff_cancel(site):
    site.become_a_new_site()
    site.release(
        "bike-workshop/book-appointment",
        "bike-workshop/cancel-appointment",
        "bike-workshop/free-slots",
    )
    book = lambda: site.result("customer", BOOK, WISH)["booking_number"]
    assert book() == 1
    site.result("customer", "bike-workshop__free_slots", {"date": WISH["date"]})
    site.result("other_customer", BOOK, WISH | {"time": "12:00"})
    assert book() == 1

    site.result("customer", CANCEL, {"booking_number": 1})
    assert book() == 3
    site.result("admin", CANCEL, {"booking_number": 3})
    assert book() == 4


@pytest.fixture
def book(site):
    """Books at a time of the wished day in an empty diary, and returns the whole answer."""
    site.become_a_new_site()
    site.release("bike-workshop/book-appointment", "bike-workshop/cancel-appointment")
    return lambda time, user="customer": site.call(user, BOOK, WISH | {"time": time}).json()


def number(answer):
    return answer["result"]["booking_number"], "repeat" in answer


def test_a_retried_turn_of_two_bookings_runs_two(book):
    answers = [book(time) for time in ("10:00", "11:00") * 2]

    assert list(map(number, answers)) == [(1, False), (2, False), (1, True), (2, True)]


@pytest.mark.parametrize("canceller", ["customer", "admin"])
def test_cancelling_another_booking_leaves_a_retry_its_first_answer(site, book, canceller):
    book("10:00")
    book("11:00")
    site.result(canceller, CANCEL, {"booking_number": 1})

    assert number(book("11:00")) == (2, True)
    assert number(book("10:00")) == (3, False)


def test_writes_that_fail_or_only_add_leave_a_retry_its_first_answer(site, book):
    book("10:00")
    assert book("10:00", "admin")["code"] == "selu_bridge_tool_error"
    book("11:00", "admin")
    assert site.error("admin", CANCEL, {"booking_number": 1, "extra": 1})["data"]["ran"] == "no"
    assert site.error("other_customer", CANCEL, {"booking_number": 1})["data"]["ran"] == "yes"

    assert number(book("10:00")) == (1, True)


def test_a_retry_runs_once_although_the_clock_went_back(site):
    site.release("probe/count", deduplicate_seconds=600)
    site.release("probe/misbehave")
    site.result("customer", "probe__misbehave", {"how": "well"})
    site.age_calls(minutes=-1)
    first = site.result("customer", "probe__count")

    assert site.result("customer", "probe__count") == first


def test_a_tools_own_error_is_not_repeated_so_a_retry_can_succeed(site, book):
    book("10:00", "other_customer")
    assert book("10:00")["code"] == "selu_bridge_tool_error"
    site.result("other_customer", CANCEL, {"booking_number": 1})

    assert number(book("10:00")) == (2, False)


@pytest.mark.parametrize(("idempotent", "runs"), [(True, 3), (False, 2)])
def test_a_tools_own_calls_undo_each_other_only_if_it_is_idempotent(
    site, serve, tmp_path, idempotent, runs
):
    marks = {"idempotent": idempotent, "deduplicate_seconds": 60}
    tool = {"name": "echo", "description": "Sets it.", "input_schema": {}, "bridge": marks}
    write_probe(tmp_path, "lamp", tools=[tool])
    serve("lamp/echo")
    for value in (True, False, True):
        site.result("customer", "lamp__echo", {"on": value})

    assert [call["state"] for call in site.calls()].count("done") == runs


def test_a_write_whose_file_was_lost_is_not_run_again(site):
    site.release("probe/echo", deduplicate_seconds=60)
    result = {"artifact": {"data_base64": ""}}
    errors = [site.error("customer", "probe__echo", result) for _ in range(2)]

    assert [(e["data"]["ran"], "repeat" in e["data"]) for e in errors] == [
        ("yes", False),
        ("yes", True),
    ]


def test_any_write_outdates_a_read(site):
    site.release("probe/about", deduplicate_seconds=60)
    site.release("probe/echo")
    repeats = lambda: "repeat" in site.call("customer", "probe__about").json()
    assert [repeats(), repeats()] == [False, True]
    site.result("customer", "probe__echo")

    assert not repeats()


def test_a_worker_that_dies_after_cancelling_leaves_no_outdated_answer(site, book):
    book("10:00")
    with site.plugin("add_action( 'http_api_debug', fn () => exit );"):
        site.call("customer", CANCEL, {"booking_number": 1})

    assert number(book("10:00")) == (2, False)


def test_calls_that_did_not_run_spend_no_rate_limit(site, sidecar):
    site.release("probe/typed", rate_limit={"calls": 1, "seconds": 600})
    assert site.call("customer", "probe__typed", {"count": 6}).status_code == 400
    site.point_at(f"http://127.0.0.1:{free_port()}")
    assert site.call("customer", "probe__typed").status_code == 502
    site.point_at(sidecar.url, sidecar.token)

    assert [site.call("customer", "probe__typed").status_code for _ in range(2)] == [200, 429]


@pytest.mark.parametrize("tool", ["count", "about"])
def test_of_20_parallel_calls_against_a_limit_of_5_five_pass(site, tool):
    site.release(f"probe/{tool}", rate_limit={"calls": 5, "seconds": 600})
    answers = at_once(20, lambda _: site.call("customer", f"probe__{tool}"))
    refusal = next(answer.json() for answer in answers if answer.status_code == 429)

    assert Counter(answer.status_code for answer in answers) == {200: 5, 429: 15}
    assert 500 < refusal["data"]["retry_after"] <= 600
    assert f"Try again in {refusal['data']['retry_after']} seconds" in refusal["message"]
    assert site.call("other_customer", f"probe__{tool}").status_code == 200
    site.age_calls(minutes=10)
    assert site.call("customer", f"probe__{tool}").status_code == 200


def test_every_error_says_whether_the_tool_ran(site):
    site.release("probe/misbehave", "probe/typed")
    last_line = lambda *call: site.error("customer", *call)["message"].splitlines()[-1]

    assert (
        last_line("probe__count")
        == last_line("probe__typed", {"count": 6})
        == "The tool did not run."
    )
    assert (
        last_line("probe__misbehave", {"how": "refuse"})
        == "The tool ran and answered with this error."
    )
    assert last_line("probe__misbehave", {"how": "flood"}) == "The tool ran."
    assert last_line("probe__misbehave", {"how": "exit"}).startswith("The tool may have run")

"""Each write waits for the person's click on a card, and then runs once."""

import json
from concurrent.futures import ThreadPoolExecutor

import pytest

from support.capabilities import future_date
from support.chat import (
    BOOK,
    CONTACT,
    LOSE_ANSWERS,
    HeldReply,
    bookings,
    books,
    cards,
    mailed_code,
    texts,
)
from support.screens import screen
from support.scripted_model import calls, says

pytestmark = pytest.mark.usefixtures("empty_diary")
APPROVE = "SeluBridge\\Approvals\\Decision::apply( SeluBridge\\Approvals\\Queue::find( $values['id'] ), 'approve' );"
FOR_STAFF = "return array_column( SeluBridge\\Approvals\\Queue::for_staff(), 'call_id' );"


@pytest.fixture
def customer(chat):
    return chat("customer")


def test_a_write_that_agents_may_run_at_once_waits_for_the_card(site, script, customer):
    script.will(books("10 am", note="Squeaks") | {"content": "It is booked!"}, says("See you."))
    [card] = cards(customer.say())

    assert (card["state"], card["title"]) == ("unconfirmed", "Book an appointment")
    assert "10:00" in card["summary"]
    assert dict(card["values"]).items() >= {"Time": "10:00", "Note": "Squeaks"}.items()
    assert (bookings(site), len(script.asked)) == ([], 1)

    shown = customer.finish("approve", card=card["key"])
    [card] = cards(shown)
    assert (card["state"], card["status"]) == ("done", "Done.")
    assert dict(card["result"])["Booking number"] == "1"
    assert script.answers()[0]["result"]["booking_number"] == 1
    assert (texts(shown, "model")[-1], shown["note"]) == ("See you.", "")
    assert [
        (call["route"], call["confirm"])
        for call in site.calls()
        if "book" in call["ability"].split("/")[1]
    ] == [("assistant", "caller")]


def test_many_clicks_at_once_book_once(site, script, customer):
    site.admin("POST", "/abilities/bike-workshop/book-appointment", {"deduplicate_seconds": 0})
    script.will(books(), says("See you."))
    [card] = cards(customer.say())
    with ThreadPoolExecutor() as pool:
        list(pool.map(lambda _: customer.do("approve", card=card["key"]), range(6)))

    assert [call["state"] for call in site.calls()] == ["done"]
    assert [card["state"] for card in cards(customer.do("read"))] == ["done"]
    assert len(bookings(site)) == 1


def test_a_typed_yes_confirms_nothing_and_a_repeated_call_has_one_card(site, script, customer):
    script.will(books())
    [first] = cards(customer.say())
    shown = customer.say("Yes, confirm")

    assert "A typed yes does not count" in script.answers()[0]["status"]
    assert shown["items"][-1] == first
    assert (len(cards(shown)), bookings(site)) == (1, [])


def test_the_note_that_nothing_was_changed_goes_once_an_earlier_card_is_confirmed(script, customer):
    script.will(books(), says("Press the button."), says("All cancelled!"))
    [card] = cards(customer.say())

    assert customer.say("Yes")["note"] != ""
    assert customer.finish("approve", card=card["key"])["note"] == ""
    assert customer.say("Cancel it")["note"] != ""


def test_a_confirmed_card_says_so_while_the_sidecar_cannot_tell_how_it_ended(
    site, script, customer
):
    script.will(books(), says("See you."))
    [card] = cards(customer.say())
    with site.plugin(LOSE_ANSWERS):
        shown = customer.finish("approve", card=card["key"])

    assert (cards(shown)[0]["state"], shown["status"], shown["next_step_in"]) == ("running", "", 20)
    assert "not certain whether this was done" in cards(shown)[0]["status"]
    assert cards(customer.finish("step"))[0]["status"] == "Done."


def test_a_new_card_declines_the_one_before(site, script, customer):
    script.will(books("10:00"), books("11:00"), says("See you."))
    customer.say()
    old, new = cards(customer.say("Rather at 11"))
    customer.finish("approve", card=old["key"])
    customer.finish("approve", card=new["key"])

    assert (old["state"], new["state"]) == ("not_run", "unconfirmed")
    assert [booking["time"] for booking in bookings(site)] == ["11:00"]


def test_two_writes_in_one_reply_get_their_cards_in_turn(site, script, customer):
    both = books("10:00")
    both["tool_calls"] += books("11:00")["tool_calls"]
    script.will(both, says("Never said."))
    [first] = cards(customer.say())
    _, second = cards(customer.finish("decline", card=first["key"]))
    shown = customer.finish("approve", card=second["key"])

    assert [card["status"] for card in cards(shown)] == ["Declined. Nothing was done.", "Done."]
    assert [booking["time"] for booking in bookings(site)] == ["11:00"]


def test_a_write_that_the_model_repeats_after_it_is_done_says_so(site, script, customer):
    script.will(books(), books(), says("See you."))
    [card] = cards(customer.say())
    _, again = cards(customer.finish("approve", card=card["key"]))

    assert again["status"] == "This was done already, so nothing was done again."
    assert len(bookings(site)) == 1


def test_a_wish_that_cannot_be_met_gets_no_card(script, customer):
    script.will(books(date=future_date("Sun")), says("All booked!"))
    shown = customer.say()

    assert "closed on Sunday" in script.answers()[0]["error"]
    assert (cards(shown), shown["note"]) == (
        [],
        "This answer has not booked, changed or cancelled anything.",
    )


def test_a_time_that_was_taken_meanwhile_is_shown_as_not_booked(site, script, customer):
    script.will(books(), says("All booked!"))
    [card] = cards(customer.say())
    site.result(
        "other_customer", BOOK, json.loads(books()["tool_calls"][0]["function"]["arguments"])
    )
    [card] = cards(customer.finish("approve", card=card["key"]))

    assert card["state"] == "failed"
    assert card["status"].startswith("This was not done. ")
    assert bookings(site) == []


@pytest.mark.parametrize("user", ["customer", "admin"])
def test_staff_are_asked_only_after_the_person_and_once(site, script, chat, user):
    site.admin("POST", "/abilities/bike-workshop/book-appointment", {"confirm": "staff"})
    script.will(books(), says("Staff agreed."))
    person = chat(user)
    site.take_mail()
    [card] = cards(person.say())
    assert (card["state"], site.php(FOR_STAFF), site.take_mail()) == ("unconfirmed", [], [])

    for _ in range(2):
        shown = person.finish("approve", card=card["key"])
    assert (cards(shown)[0]["state"], shown["next_step_in"]) == ("with_staff", 20)
    assert len(site.take_mail()) == 1
    assert (site.php(FOR_STAFF), bookings(site, user)) == ([card["key"]], [])

    site.php(APPROVE, "admin", id=card["key"])
    assert cards(person.finish("step"))[0]["state"] == "done"
    assert len(bookings(site, user)) == 1


def test_nobody_else_can_confirm_a_card(site, script, chat, customer):
    site.admin("POST", "/abilities/bike-workshop/book-appointment", {"confirm": "staff"})
    script.will(books())
    [card] = cards(customer.say())
    for other in (chat(), chat("other_customer"), chat("admin")):
        other.http.cookies.jar.set_cookie(
            next(c for c in customer.http.cookies.jar if "chat" in c.name)
        )
        assert other.do("read")["items"] == []
        assert "the button did nothing" in other.error("approve", card=card["key"])
    agent = chat()
    agent.http.auth = ("customer", site.users["customer"].app_password)
    agent.error("approve", card=card["key"])

    page = site.logged_in("admin").get(
        f"/wp-login.php?action=selu_bridge_approve&call={card['key']}"
    )
    assert page.status_code == 404
    assert card["key"] not in site.logged_in("admin").get(screen("approvals")).text
    assert [call["state"] for call in site.calls()] == ["waiting"]


def test_a_card_expires(site, script, customer):
    script.will(books())
    [card] = cards(customer.say())
    site.age_calls(hours=2)
    [card] = cards(customer.finish("approve", card=card["key"]))

    assert card["status"] == "Nobody approved it in time. Nothing was done."
    assert bookings(site) == []


@pytest.mark.parametrize(
    ("route", "change"),
    [
        ("/settings", {"assistant": False}),
        ("/abilities/bike-workshop/book-appointment", {"assistant": "off"}),
    ],
)
def test_taking_the_assistant_or_its_tool_away_ends_a_waiting_card(
    site, script, customer, route, change
):
    script.will(books())
    customer.say()
    site.admin("POST", route, change)

    assert [(call["state"], call["ran"]) for call in site.calls()] == [("failed", "no")]


def test_a_card_can_be_confirmed_while_the_model_thinks(site, script, customer):
    held = HeldReply(says("Press the button."))
    script.will(books(), held)
    [card] = cards(customer.say())
    with ThreadPoolExecutor() as pool:
        thinking = pool.submit(customer.say, "What now?")
        assert held.is_asked.wait(30)
        customer.do("approve", card=card["key"])
        held.may_answer.set()

    assert cards(thinking.result())[0]["state"] == "done"
    assert cards(customer.do("read"))[0]["state"] == "done"


def test_a_card_works_after_the_budget_is_spent_and_gets_no_apology(site, script, customer):
    script.will(books())
    [card] = cards(customer.say())
    site.admin("POST", "/settings", {"assistant_daily_tokens": 1000})
    shown = customer.finish("approve", card=card["key"])

    assert [item["kind"] for item in shown["items"]] == ["person", "card"]
    assert len(bookings(site)) == 1


def test_a_card_whose_outcome_is_unknown_says_so(site, script, customer):
    script.will(books(), says("All booked!"))
    [card] = cards(customer.say())
    site.php(
        "$GLOBALS['wpdb']->query( \"UPDATE wp_selu_bridge_calls SET state = 'failed', ran = 'maybe', code = 'timeout', answer = ''\" );"
    )
    [card] = cards(customer.finish("read"))

    assert "not certain whether this was done" in card["status"]
    assert CONTACT in card["status"]


def test_a_visitors_wish_waits_for_the_code_and_is_then_theirs(site, script, chat):
    script.will(books(), calls("bike-workshop__list_appointments", {}), says("See you."))
    visitor = chat()
    shown = visitor.say()
    assert (shown["needs_sign_in"], cards(shown), site.calls()) == (True, [], [])
    assert visitor.finish("step")["needs_sign_in"]

    assert "not an email address" in visitor.error("mail_code", email="anna")
    visitor.do("mail_code", email=" Anna@chat.example ", name="Anna Berg")
    code = mailed_code(site)
    assert "anna@chat.example" in visitor.do("read")["account"]["code_sent"]
    assert "no longer works" in chat().error("verify", code=code)
    assert "You have 4 more tries" in visitor.error("verify", code="0" * 7)
    visitor.do("verify", code=code)
    shown = visitor.finish("read")
    assert shown["account"]["signed_in_as"] == "Signed in as Anna Berg."

    visitor.finish("approve", card=cards(shown)[0]["key"])
    assert len(script.answers()[1]["result"]["appointments"]) == 1
    assert script.asked[-1]["messages"][0]["content"].endswith("Anna Berg")
    assert "chat.example" not in str(script.asked)


def test_no_code_is_mailed_while_sign_in_is_off(site, chat):
    site.admin("POST", "/settings", {"sign_in": False})
    site.take_mail()

    assert "Log in with a password" in chat().error("mail_code", email="customer@shop.example")
    assert site.take_mail() == []

"""`selu-bridge agent` on a real site, with a scripted model."""

import os
import pty

import pytest

from support.capabilities import future_date
from support.network.servers import http_server
from support.scripted_model import calls, model, says

SLOTS = calls("bike-workshop__free_slots", {"date": future_date("Tue")})
BOOK = calls(
    "bike-workshop__book_appointment",
    {"date": future_date("Tue"), "time": "10:00", "name": "A", "service": "inspection"},
)


@pytest.fixture
def ask(site, cli, cli_main):
    """Runs the command in this process, or in its own if it is given a terminal."""
    site.become_a_new_site()
    site.release("bike-workshop/free-slots", "bike-workshop/book-appointment")
    login = {
        "SELU_BRIDGE_WP_USER": "customer",
        "SELU_BRIDGE_WP_PASSWORD": site.users["customer"].app_password,
    }

    def ask(url, *options, terminal=None):
        where = ("--site", site.url, "--model", "mock", "--base-url", url)
        command = ("agent", "Book me in", *where, *options)
        variables = login | {"SELU_BRIDGE_MODEL_KEY": "the-key"}
        if terminal:
            return cli(*command, stdin=terminal, env=os.environ | variables)
        return cli_main(*command, env=variables)

    return ask


def ran(site):
    return [call["ability"].partition("/")[2] for call in site.calls()]


def test_it_shows_each_call_and_hands_each_answer_back(site, ask):
    with model([SLOTS, BOOK, says("Booked\x1b[2J.")]) as (url, asked):
        done = ask(url, "--yes")

    assert (done.returncode, done.stdout) == (0, "Booked\ufffd[2J.\n")
    assert ran(site) == ["free-slots", "book-appointment"]
    assert '→ bike-workshop__book_appointment {"date"' in done.stderr
    assert [tool["function"]["name"] for tool in asked[0]["tools"]] == site.listed("customer")
    assert asked[0]["key"] == "Bearer the-key"
    assert [message["role"] for message in asked[2]["messages"][1:]] == [
        "user",
        *["assistant", "tool"] * 2,
    ]
    assert '"booking_number":1' in asked[2]["messages"][-1]["content"]


def test_a_models_own_fields_go_back_to_it(ask):
    signed = SLOTS["tool_calls"][0] | {"extra_content": {"google": {"thought_signature": "c2ln"}}}
    thinking = {"type": "thinking", "thinking": [{"type": "text", "text": "Tuesday, then."}]}
    first = says([thinking]) | {"reasoning_content": "Look first.", "tool_calls": [signed]}
    last = says([thinking, {"type": "text", "text": "Ten is free."}])
    with model([first | {"refusal": None}, last]) as (url, asked):
        done = ask(url)

    assert asked[1]["messages"][2] == first
    assert (done.returncode, done.stdout) == (0, "Ten is free.\n")


def test_with_no_terminal_it_reads_but_does_not_write(site, ask):
    with model([SLOTS, BOOK, says("I may not.")]) as (url, asked):
        done = ask(url)

    assert (done.returncode, ran(site)) == (1, ["free-slots"])
    assert "--yes" in done.stderr
    assert "did not allow" in asked[2]["messages"][-1]["content"]


@pytest.mark.parametrize(("typed", "runs"), [(b"y\n", ["book-appointment"]), (b"\n", [])])
@pytest.mark.slow
def test_at_a_terminal_it_asks(site, ask, typed, runs):
    keyboard, terminal = pty.openpty()
    os.write(keyboard, typed)
    with model([BOOK, says("Done.")]) as (url, _), os.fdopen(keyboard), os.fdopen(terminal):
        done = ask(url, terminal=terminal)

    assert "Allow it?" in done.stderr
    assert ran(site) == runs


def test_a_models_slips_go_back_to_it_until_the_steps_are_used_up(site, ask):
    slips = [
        calls("made_up", {}),
        calls("bike-workshop__free_slots", "{date"),
        calls("bike-workshop__free_slots", {"date": "soon"}),
    ]
    with model(slips) as (url, asked):
        done = ask(url, "--max-steps", "4")
    told = [message["content"] for message in asked[-1]["messages"] if message["role"] == "tool"]

    assert (done.returncode, len(asked)) == (1, 4)
    assert "{date" not in str(asked)
    assert "no answer after 4 steps" in done.stderr
    for text, cause in zip(told, ("no such tool", "one JSON object", "which day"), strict=True):
        assert cause in text


@pytest.mark.parametrize(
    ("answer", "cause"),
    [
        ((401, {}, b"Bad key the-key"), "401: Bad key [hidden]"),
        ((200, {}, b"<html>"), "no chat completion"),
    ],
)
def test_a_fault_of_the_endpoint_is_named(ask, answer, cause):
    with http_server(lambda _: answer) as url:
        done = ask(url)

    assert (done.returncode, cause in done.stderr) == (1, True)

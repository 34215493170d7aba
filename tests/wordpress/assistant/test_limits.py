"""The assistant cannot run up a bill or take the site's workers."""

import time
from concurrent.futures import ThreadPoolExecutor

import pytest

from support.chat import CONTACT, HeldReply, looks_for_times, texts
from support.screens import screen
from support.scripted_model import completion, says

USAGE = "return SeluBridge\\Assistant\\Usage::days();"
AGE_QUEUE = r"""$GLOBALS['wpdb']->query( "UPDATE wp_selu_bridge_records SET data = REGEXP_REPLACE( data, '\"queued_at\":[1-9][0-9]*', '\"queued_at\":1' )" );"""


def limit(site, **limits):
    site.admin("POST", "/settings", {f"assistant_{name}": value for name, value in limits.items()})


def costing(tokens):
    return 200, completion(says("Hello."), usage={"total_tokens": tokens})


def test_a_long_message_is_refused_with_its_length(site, script, chat):
    visitor = chat()

    assert (
        visitor.error("send", text="ü" * 1001)
        == f"That message has 1,001 characters. Please shorten it to 1,000.\nYou can reach us here: {CONTACT}"
    )
    assert "5,000,000 characters" in visitor.error("send", text="x" * 5_000_000)
    assert visitor.error("send", text=" \u00a0\n") == "Type a message first."
    assert (script.asked, site.php(USAGE)) == ([], [])
    assert texts(visitor.say("ü" * 1000), "model") == ["Hello."]


def test_a_reply_over_its_limit_is_refused_and_one_within_it_takes_little_memory(
    site, script, chat
):
    crowded = says(None) | {"tool_calls": [{}] * 65_000}
    script.will(says("a" * 256 * 1024), crowded, says("Hello."))
    assert "not available right now" in texts(chat().say(), "notice")[0]
    assert (
        "reply is over the limit of 256 KB" in site.logged_in("admin").get(screen("assistant")).text
    )

    with site.plugin("ini_set( 'memory_limit', '48M' );"):
        assert texts(chat().say(), "model") == ["Hello."]
    assert len(script.answers()) == 5


def test_an_endless_loop_ends_after_the_steps(site, script, chat):
    limit(site, steps=3)
    many = looks_for_times()
    many["tool_calls"] *= 50
    script.will(many, looks_for_times())
    visitor = chat()
    [notice] = texts(visitor.say(), "notice")
    visitor.do("step")

    assert "could not work that out" in notice
    assert CONTACT in notice
    assert (len(script.asked), len(site.calls())) == (3, 5 + 1 + 1)


@pytest.mark.parametrize("user", [None, "customer"])
def test_a_person_has_only_so_many_turns(site, script, chat, user):
    limit(site, visitor_turns=2)
    person = chat(user)
    person.say()
    person.do("delete")
    person.say()
    refusal = (chat(user) if user else person).error("send", text="More")

    assert "as many messages as the assistant can take from you today" in refusal
    assert CONTACT in refusal
    assert texts(chat().say(), "model") == ["Hello."]


def test_an_address_has_only_so_many_turns_and_trying_again_is_one(site, script, chat):
    limit(site, address_turns=2)
    script.will((500, {}))
    visitor = chat()
    visitor.say()
    visitor.finish("retry")
    other = chat()
    other.http.headers["X-Forwarded-For"] = "203.0.113.9"

    assert "as many messages" in visitor.error("retry")
    assert "as many messages" in other.error("send", text="Hello")
    assert len(script.asked) == 2


def test_only_so_many_workers_wait_for_the_model(site, script, chat):
    limit(site, parallel_turns=1)
    held = HeldReply(says("At last."))
    script.will(held, says("Hello."))
    first, second, third = chat(), chat(), chat()
    with ThreadPoolExecutor() as pool:
        slow = pool.submit(first.say)
        assert held.is_asked.wait(30)
        # The first one's other tab.
        assert (first.do("step")["next_step_in"], first.do("read")["status"]) == (2, "Thinking")
        assert "still working" in first.error("send", text="Hello?")

        assert second.say()["status"] == "Waiting for your turn"
        site.php(AGE_QUEUE)
        [notice] = texts(second.do("step"), "notice")
        assert third.say()["next_step_in"] == 2
        assert len(script.asked) == 1
        held.may_answer.set()

    assert "many people are chatting" in notice
    assert CONTACT in notice
    assert texts(slow.result(), "model") == ["At last."]
    assert texts(third.finish("step"), "model") == ["Hello."]


def test_the_budget_stops_the_model_and_the_owner_is_told_once(site, script, chat):
    limit(site, daily_tokens=10_000)
    script.will(costing(4800))
    site.take_mail()
    visitor = chat()
    visitor.say()
    visitor.say()
    [notice] = texts(visitor.say(), "notice")

    assert notice == chat().error("send", text="Hello")
    assert "as much as it can for today" in notice
    assert CONTACT in notice
    assert len(script.asked) == 2
    [mail] = site.take_mail()
    assert (mail["to"], "10,000 tokens a day" in mail["message"]) == ("admin@shop.example", True)
    assert "spent today’s budget" in site.logged_in("admin").get(screen()).text  # noqa: RUF001
    assert (
        "<td>3</td><td>9,600</td><td>Yes</td>"
        in site.logged_in("admin").get(screen("assistant", tab="limits")).text
    )

    limit(site, daily_tokens=20_000)
    assert texts(visitor.finish("retry"), "model") == ["Hello."] * 3


def test_the_budget_is_new_on_the_next_day(site, script, chat):
    limit(site, daily_tokens=5000)
    script.will(costing(5000))
    with site.plugin("add_filter( 'pre_option_timezone_string', fn () => 'Pacific/Pago_Pago' );"):
        chat().say()
        assert texts(chat().say(), "model") == []
    with site.plugin("add_filter( 'pre_option_timezone_string', fn () => 'Pacific/Kiritimati' );"):
        assert texts(chat().say(), "model") == ["Hello."]


def test_tokens_are_estimated_if_the_model_counts_none_and_a_refusal_costs_none(site, script, chat):
    script.will((429, {}), says("Hello."))
    chat().say()
    assert site.php(USAGE)[0]["tokens"] == 0
    chat().say()

    assert site.php(USAGE)[0]["tokens"] == pytest.approx(len(str(script.asked[-1])) / 4, rel=0.2)


def test_a_reply_that_cannot_be_read_counts_as_the_longest(site, script, chat):
    script.will((200, {"choices": []}))
    chat().say()

    assert site.php(USAGE)[0]["tokens"] > 2048


@pytest.mark.slow
def test_a_host_that_closes_idle_database_connections_frees_no_worker_early(site, script, chat):
    limit(site, parallel_turns=1)
    held = HeldReply(says("At last."))
    script.will(held)
    short = "$GLOBALS['wpdb']->query( 'SET SESSION wait_timeout = 1' );"
    with ThreadPoolExecutor() as pool, site.plugin(short):
        slow = pool.submit(chat().say)
        assert held.is_asked.wait(30)
        time.sleep(2)
        waiting = chat().say()
        held.may_answer.set()

    assert waiting["status"] == "Waiting for your turn"
    assert texts(slow.result(), "model") == ["At last."]


def test_a_step_whose_worker_died_is_not_paid_for_twice(site, script, chat):
    visitor = chat()
    visitor.do("send", text="Hello")
    with site.plugin("add_action( 'http_api_debug', fn () => exit );"):
        visitor.post("step")
    [notice] = texts(visitor.finish("step"), "notice")

    assert "not available right now" in notice
    assert len(script.asked) == 1
    assert site.php(USAGE)[0]["tokens"] > 0
    assert (
        "ended the request before the model had answered"
        in site.logged_in("admin").get(screen("assistant")).text
    )


def test_a_chat_that_is_deleted_while_the_model_thinks_stays_deleted(script, chat):
    held = HeldReply(says("At last."))
    script.will(held)
    visitor = chat()
    with ThreadPoolExecutor() as pool:
        thinking = pool.submit(visitor.say)
        assert held.is_asked.wait(30)
        visitor.do("delete")
        held.may_answer.set()

    assert texts(thinking.result(), "model") == ["At last."]
    assert visitor.do("read")["items"] == []

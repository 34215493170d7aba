"""Which tools the model gets, and what happens when it asks for others."""

import pytest

from selu_bridge.core.ports import free_port
from support import eventually
from support.capabilities import SHARED, write_probe
from support.chat import CONTACT, FREE_SLOTS, LOSE_ANSWERS, looks_for_times, texts
from support.scripted_model import calls, says

RULE = "/abilities/bike-workshop/{}"


def test_a_visitors_reading_call_is_the_assistants_in_the_ledger(site, script, chat):
    script.will(looks_for_times(), says("Saturday is free."))
    shown = chat().say("Can I come on Saturday?")

    assert [(item["kind"], item["text"]) for item in shown["items"]] == [
        ("person", "Can I come on Saturday?"),
        ("activity", "Looking for free times"),
        ("model", "Saturday is free."),
    ]
    assert script.answers()[0]["result"]["times"][0] == "09:00"
    [call] = site.calls()
    assert (call["route"], call["credential"], call["user"]) == ("assistant", "visitor", 0)
    assert (
        "Assistant</td>"
        in site.logged_in("admin").get("/wp-admin/admin.php?page=selu-bridge-activity").text
    )


def test_visitors_share_a_tools_rate_limit_but_not_its_answers(site, script, chat):
    rule = {"deduplicate_seconds": 60, "rate_limit": {"calls": 2, "seconds": 60}}
    site.admin("POST", RULE.format("free-slots"), rule)
    script.will(*[looks_for_times(), says("Hello.")] * 3)
    for _ in range(3):
        chat().say()

    assert [call["state"] for call in site.calls()] == ["done", "done", "refused"]


def test_a_tool_for_visitors_is_open_by_no_other_route(site, script):
    core = "/wp-abilities/v1/abilities/bike-workshop/free-slots/run"

    assert site.call(None, FREE_SLOTS, {"date": "Saturday"}).status_code == 401
    assert site.rest(None, "GET", core).status_code == 401
    assert site.call("subscriber", FREE_SLOTS, {"date": "Saturday"}).status_code == 403


def test_the_model_gets_only_released_tools_that_the_owner_chose_for_that_person(
    site, script, chat
):
    site.release("bike-workshop/week-load")
    site.release("bike-workshop/show-diary", roles=["administrator"], assistant="signed_in")
    site.admin("POST", RULE.format("move-appointment"), {"exposure": "internal"})
    offered = {}
    for user in (None, "customer", "subscriber", "admin"):
        chat(user).say()
        offered[user] = {name.removeprefix("bike-workshop__") for name in script.tools()}

    usual = {"free_slots", "book_appointment", "cancel_appointment", "list_appointments"}
    assert offered == {
        None: usual,
        "customer": usual,
        "subscriber": {"free_slots"},
        "admin": usual | {"show_diary"},
    }


@pytest.mark.parametrize("user", [None, "admin"])
@pytest.mark.parametrize(
    "tool", ["bike-workshop__week_load", "probe__about", "selu-bridge__get_call", "rm"]
)
def test_a_tool_that_was_not_offered_does_not_run(site, script, chat, user, tool):
    site.release("bike-workshop/week-load")
    site.admin("POST", "/abilities/probe/about", {"exposure": "internal", "assistant": "signed_in"})
    script.will(calls(tool, {"date": "Saturday"}), says("I cannot."))
    shown = chat(user).say()

    assert script.answers() == [
        {"error": "The assistant was offered no tool of this name.\nThe tool did not run."}
    ]
    assert not shown["needs_sign_in"]
    assert [(call["state"], call["route"]) for call in site.calls()] == [
        ("refused", "assistant")
    ] * (tool != "rm")


def test_the_gate_itself_refuses_what_the_assistant_may_not_use(site, script):
    site.release("bike-workshop/week-load")
    ask = """
    $caller = SeluBridge\\Auth\\Caller::logged_in( SeluBridge\\Auth\\Channel::Assistant );
    $caller = is_user_logged_in() ? $caller : SeluBridge\\Auth\\Visitor::caller( 'a conversation' );
    return [ $caller->is_external, array_map( fn ( $name ) => true === SeluBridge\\Calls\\Call::check_permission( $caller, $name ), $values['names'] ) ];
    """
    names = [f"bike-workshop/{name}" for name in ("free-slots", "list-appointments", "week-load")]
    names += ["probe/about", "selu-bridge/get-call"]

    assert site.php(ask, names=names) == [True, [True, False, False, False, False]]
    assert site.php(ask, "admin", names=names) == [True, [True, True, False, False, False]]


def test_a_tool_that_is_taken_away_in_mid_turn_does_not_run(site, script, chat):
    script.will(looks_for_times(), says("Sorry."))
    visitor = chat()
    visitor.do("send", text="Saturday?")
    assert visitor.do("step")["status"] == "Looking for free times"
    site.admin("POST", RULE.format("free-slots"), {"assistant": "off"})
    visitor.finish("step")

    assert [call["state"] for call in site.calls()] == ["refused"]


@pytest.mark.parametrize(
    "arguments",
    ['{"date": "Sat', "[1]", '"Saturday"', "7", '{"date": "' + "x" * 20_000 + '"}'],
    ids=range(5),
)
def test_broken_arguments_are_refused_and_the_model_can_correct_them(site, script, chat, arguments):
    script.will(calls(FREE_SLOTS, arguments), looks_for_times(), says("It is free."))
    shown = chat().say()

    assert "must be one JSON object" in script.answers()[0]["error"]
    assert script.asked[-1]["messages"][2]["tool_calls"][0]["function"]["arguments"] == "{}"
    assert [call["state"] for call in site.calls()] == ["refused", "done"]
    assert texts(shown, "model") == ["It is free."]


def test_a_tools_own_refusal_goes_to_the_model(script, chat):
    script.will(calls(FREE_SLOTS, {"date": "next Sunday"}), says("We are closed."))
    chat().say()

    assert "closed on Sunday" in script.answers()[0]["error"]


@pytest.mark.parametrize(
    ("ability", "rule", "cause"),
    [
        ("bike-workshop/book-appointment", {}, "only tools that read"),
        ("probe/about", {}, "in a shared container"),
        ("bike-workshop/week-load", {"confirm": "staff"}, "need confirmation"),
    ],
)
def test_a_tool_that_does_not_suit_visitors_cannot_be_opened_to_them(site, ability, rule, cause):
    refusal = site.ours("admin", "POST", f"/abilities/{ability}", {"assistant": "visitors"} | rule)

    assert cause in refusal.json()["message"]
    assert site.ability(ability)["assistant"] == "off"


def test_a_tool_that_stops_suiting_visitors_needs_a_sign_in(site, script, chat):
    site.admin("POST", RULE.format("free-slots"), {"confirm": "caller"})
    script.will(looks_for_times())

    assert chat().say()["needs_sign_in"]
    assert site.ability("bike-workshop/free-slots")["assistant"] == "signed_in"
    assert site.calls() == []
    tools = site.admin("GET", "/config")["capabilities"]["bike-workshop"]["tools"]
    assert tools["free_slots"]["assistant"] == "signed_in"


@pytest.fixture
def shared_probe(site, script, serve, tmp_path):
    """Serves the probe in a shared container, with each tool open to visitors."""
    settings = site.admin("GET", "/settings")
    names = ("echo", "misbehave", "count", "give_file")
    reads = {
        "description": "A test's.",
        "input_schema": {"type": "object"},
        "bridge": {"read_only": True},
    }
    write_probe(tmp_path, "open", sharing=SHARED, tools=[{"name": name} | reads for name in names])
    serve()
    site.admin("POST", "/settings", settings)
    site.release(*(f"open/{name.replace('_', '-')}" for name in names), assistant="visitors")


@pytest.mark.usefixtures("shared_probe")
def test_any_capability_serves_and_a_visitor_has_no_files(site, script, chat):
    with_file = calls("open__echo", {"attachments": [{"artifact_id": "1"}]})
    script.will(
        with_file,
        calls("open__echo", {"a": {}, "b": []}),
        calls("open__echo", {"a": "ä" * 2000, "b": "x" * 7000}),
        says("Done."),
    )
    shown = chat().say()
    refused, exact, long = script.answers()

    assert "Only someone who is signed in can give a tool a file" in refused["error"]
    assert exact == {"result": {"a": {}, "b": []}}
    assert (len(long["start"]), "too long" in long["notice"]) == (8000, True)
    assert texts(shown, "activity") == ["Using “Echo”"] * 2
    assert shown["note"] == "This answer has not booked, changed or cancelled anything."


@pytest.mark.usefixtures("shared_probe")
@pytest.mark.parametrize(("user", "has_address"), [(None, False), ("customer", True)])
def test_only_someone_signed_in_gets_a_files_address(script, chat, user, has_address):
    script.will(calls("open__give_file", {}), says("Here it is."))
    chat(user).say()
    file = script.answers()[0]["result"]["artifact"]

    assert (file["filename"], "url" in file) == ("main.py", has_address)


@pytest.mark.usefixtures("shared_probe")
def test_a_tools_crash_is_an_outage_whose_cause_no_visitor_or_model_gets(script, chat):
    script.will(calls("open__misbehave", {"how": "raise"}), says("Hello."))
    visitor = chat()
    [notice] = texts(visitor.say(), "notice")
    shown = visitor.say()

    assert CONTACT in notice
    assert "KeyError" not in f"{shown} {script.asked}"


@pytest.mark.slow
@pytest.mark.usefixtures("shared_probe")
def test_a_slow_tool_is_waited_for_without_get_call(site, script, chat):
    script.will(calls("open__count", {"seconds": 4}), says("Counted."))
    visitor = chat()
    with site.plugin("define( 'SELU_BRIDGE_WAIT_SECONDS', 1 );"):
        assert visitor.say()["status"] == "Still working"
    eventually(lambda: texts(visitor.finish("step"), "model"))

    assert script.answers()[0]["result"]["count"] == 1


def test_a_sidecar_that_is_lost_while_a_tool_runs_on_ends_the_turn(site, script, chat):
    script.will(looks_for_times())
    visitor = chat()
    pending = "add_filter( 'http_response', fn ( $response, $_, $url ) => str_contains( $url, '/v1/invoke' ) ? [ 'body' => '{\"pending\":{}}' ] + $response : $response, 11, 3 );"
    with site.plugin(LOSE_ANSWERS.replace("invoke|", "")), site.plugin(pending):
        assert visitor.say()["status"] == "Still working"
        shown = visitor.do("step")

    assert CONTACT in texts(shown, "notice")[0]


def test_in_an_outage_of_the_sidecar_the_visitor_gets_the_contact_details(
    site, script, chat, sidecar
):
    site.point_at(f"http://127.0.0.1:{free_port()}")
    script.will(looks_for_times(), looks_for_times(), says("It is free."))
    visitor = chat()
    [notice] = texts(visitor.say(), "notice")

    assert (
        notice
        == f"Sorry, the assistant is not available right now. Please try again later.\nYou can reach us here: {CONTACT}"
    )
    site.point_at(sidecar.url, sidecar.token)
    assert [item["kind"] for item in visitor.finish("retry")["items"]] == [
        "person",
        "activity",
        "model",
    ]

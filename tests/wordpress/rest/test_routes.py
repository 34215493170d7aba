"""The plugin's own REST routes."""

import pytest

from support import at_once
from support.capabilities import future_date, write_probe


@pytest.mark.parametrize(
    ("change", "cause"),
    [
        ({"exposure": "public"}, "allowed are off, internal, released"),
        ({"exposure": "released", "roles": ["custmer"]}, 'got "custmer"'),
        ({"exposure": "released", "roles": "customer"}, "must be a list"),
        ({"exposure": "released", "confirm": "always"}, "none, caller, staff"),
        ({"exposure": "released", "rate_limit": {"calls": 5}}, "rate_limit.seconds: got null"),
        ({"exposure": "released", "deduplicate_seconds": -1}, "got -1"),
        ({"exposure": "released", "description": 5}, "must be text"),
        ({"exposure": "released", "role": []}, 'got "role"'),
        (None, "Send a JSON object"),
    ],
)
def test_a_bad_change_is_named_and_changes_nothing(site, change, cause):
    before = site.ability("probe/echo")
    response = site.ours("admin", "POST", "/abilities/probe/echo", change)

    assert response.status_code == 400
    assert cause in response.json()["message"]
    assert site.ability("probe/echo") == before


def test_choices_survive_a_sync(site):
    description = 'Says <b>"it"</b> back \\ ü 🚲'
    choice = {"exposure": "released", "roles": ["customer"], "description": description}
    site.admin("POST", "/abilities/probe/echo", choice | {"confirm": "none"})
    site.admin("POST", "/sync")

    assert choice.items() <= site.ability("probe/echo").items()
    assert site.ours("customer", "GET", "/tools").json()["tools"][0]["description"] == description
    reverted = site.admin("POST", "/abilities/probe/echo", {"description": ""})
    assert reverted["description"] == "Returns its arguments."


def test_changes_made_at_once_all_count(site):
    names = [ability["name"] for ability in site.admin("GET", "/abilities")["abilities"]]
    at_once(len(names), lambda index: site.release(names[index]))

    assert {a["exposure"] for a in site.admin("GET", "/abilities")["abilities"]} == {"released"}


def test_a_manifest_cannot_switch_its_own_tool_on(site, serve, tmp_path):
    tool = {"name": "echo", "description": "Echoes.", "input_schema": {}}
    write_probe(tmp_path, "probe", tools=[tool])
    serve()
    write_probe(tmp_path, "probe", tools=[tool | {"recommended_policy": "allow"}])
    site.admin("POST", "/sync")

    assert site.ability("probe/echo")["exposure"] == "off"


def test_another_package_with_the_same_id_inherits_no_release(site, reused_sidecar, tmp_path):
    site.release("probe/echo")
    write_probe(tmp_path, "probe")
    site.point_at(reused_sidecar.url, reused_sidecar.token)
    site.admin("POST", "/sync")

    assert site.ability("probe/echo")["exposure"] == "internal"


def test_settings_reach_the_tool(site):
    site.release("bike-workshop/free-slots")
    route = "/capabilities/bike-workshop/settings"
    times = lambda: site.result(
        "customer", "bike-workshop__free_slots", {"date": future_date("Sat")}
    )["times"]

    site.admin("POST", route, {"opens_at": " 15:00 "})
    assert times() == ["15:00", "16:00"]

    refusal = site.ours("admin", "POST", route, {"opens_at": "10:00", "closes_at": "late"})
    assert refusal.json()["message"].startswith("Closes at: ")
    assert times() == ["15:00", "16:00"]

    assert site.admin("POST", route, {"opens_at": None})["settings"]["opens_at"] == "09:00"


def test_the_tool_route_takes_only_an_object(site):
    site.release("probe/echo")
    send = lambda body: site.ours("customer", "POST", "/tools/probe__echo", content=body)

    assert send(b"").json() == {"result": {}}
    assert send(b'{"mcp_name":"x","input":{}}').json() == {"result": {"mcp_name": "x", "input": {}}}
    assert [send(body).status_code for body in (b"[]", b"5", b"{")] == [400, 400, 400]


def test_a_tool_without_parameters_lists_an_empty_object(site):
    site.release("probe/echo")

    assert '"properties":{}' in site.ours("customer", "GET", "/tools").text

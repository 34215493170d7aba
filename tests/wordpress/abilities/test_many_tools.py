"""Which abilities a request registers on a site with many tools."""

import json

import pytest

from selu_bridge.demo.mcp_clients import over_adapter
from support import eventually
from support.agents import connected
from support.capabilities import write_probe

COUNT = 101
# Writes down how many of the tools were registered, without being the first to use the registry.
NOTE = """add_action( 'shutdown', function () {
    if ( did_action( 'wp_abilities_api_init' ) ) {
        $count = count( preg_grep( '~^many/~', array_keys( wp_get_abilities() ) ) );
    }
    file_put_contents( ABSPATH . 'registered.json', json_encode( [ $count ?? 0 ] ) );
}, 0 );"""
NATIVE = """add_action( 'wp_abilities_api_init', fn () => wp_register_ability( '%s', [
    'label' => 'Theirs', 'description' => 'Theirs.', 'category' => 'site',
    'execute_callback' => fn () => wp_get_ability( 'many/echo-7' )->get_name(),
    'permission_callback' => '__return_true', 'meta' => [ 'show_in_rest' => true ] ] ) );"""
RUN = "/wp-abilities/v1/abilities/%s/run"


@pytest.fixture
def registered(site, serve, tmp_path):
    """Returns how many tools the last request has registered."""
    tool = {"description": "A test's.", "input_schema": {}, "recommended_policy": "allow"}
    names = ["echo", *(f"echo_{number}" for number in range(1, COUNT))]
    write_probe(tmp_path, "many", tools=[tool | {"name": name} for name in names])
    serve("many/echo", "many/echo-1")
    file = site.root / "registered.json"
    with site.plugin(NOTE):
        yield lambda: eventually(lambda: json.loads(file.read_text() or "[]"))[0]
    file.unlink()


def test_a_call_registers_only_its_own_tool_and_a_list_all(site, registered):
    assert (site.result("customer", "many__echo", {"a": 1}), registered()) == ({"a": 1}, 1)

    answer = site.rest("customer", "POST", RUN % "many/echo", {"input": {"a": 2}})
    assert (answer.json(), registered()) == ({"result": {"a": 2}}, 1)
    # As in core, the parameter overrides the name in the path.
    body = {"name": "many/echo", "input": {"a": 2}}
    assert site.rest("customer", "POST", RUN % "many/echo-1", body).json() == answer.json()

    assert site.error("customer", "many__echo_2")["code"] == "selu_bridge_forbidden"
    assert site.listed("customer") == ["many__echo", "many__echo_1", "selu-bridge__get_call"]
    assert registered() == COUNT

    if site.has_adapter:
        with connected(over_adapter(site, site.users["customer"])) as agent:
            assert len(agent.tools()) == 3
            assert (agent.result("many__echo", {"a": 3}), registered()) == ({"a": 3}, 1)


def test_another_plugin_that_works_with_abilities_finds_every_tool(site, registered):
    for hook in ("wp_before_execute_ability", "selu_bridge_call_ended", "wp_abilities_api_init"):
        with site.plugin(f"add_action( '{hook}', fn () => null, 2000 );"):
            assert (site.result("customer", "many__echo"), registered()) == ({}, COUNT)

    with site.plugin(NATIVE % "theirs/name"):
        assert site.rest("customer", "POST", RUN % "theirs/name", {}).json() == "many/echo-7"
    with site.plugin(NATIVE % "many/echo"):
        assert site.call("customer", "many__echo").status_code == 404


def test_a_request_for_content_registers_tools_only_for_those_who_ask(site, registered):
    assert (site.rest("customer", "GET", "/wp/v2/users/me").status_code, registered()) == (200, 0)

    field = "[ 'get_callback' => fn () => wp_get_ability( 'many/echo-7' )->get_name() ]"
    with site.plugin(
        f"add_action( 'init', fn () => register_rest_field( 'user', 'x', {field} ) );"
    ):
        assert site.rest("customer", "GET", "/wp/v2/users/me").json()["x"] == "many/echo-7"

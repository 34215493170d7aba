"""Which tools are registered and listed, and what may change that list."""

import pytest

from selu_bridge.core.ports import free_port
from support.capabilities import write_probe
from support.screens import screen

GET_CALL = "selu-bridge__get_call"


def listing(site):
    return site.ours("customer", "GET", "/tools").content


def test_a_tool_that_could_only_fail_is_not_registered_and_says_why(site, serve, tmp_path):
    write_probe(tmp_path, "keyless", credentials=[{"name": "KEY", "scope": "system"}])
    write_probe(tmp_path, "imageless", image="selu-test-absent:1", bridge={"command": None})
    write_probe(tmp_path, "siteless", bridge={"site_access": True})
    write_probe(
        tmp_path,
        "unset",
        bridge={"settings": {"properties": {"town": {"type": "string"}}, "required": ["town"]}},
    )
    write_probe(tmp_path, "personal", credentials=[{"name": "OWN", "scope": "user"}])
    causes = {
        "keyless": "needs KEY",
        "imageless": "imageless",
        "siteless": "--site-url",
        "unset": "needs town",
    }
    serve(*(f"{name}/echo" for name in [*causes, "personal"]))
    page = site.logged_in("admin").get(screen("tools", status="withheld")).text

    assert site.listed("customer") == ["personal__echo", GET_CALL]
    for name, cause in causes.items():
        assert cause in site.ability(f"{name}/echo")["withheld"]
        assert cause in page
        assert site.php("return wp_has_ability( $values['name'] );", name=f"{name}/echo") is False
    assert "An administrator sets that" in site.error("customer", "keyless__echo")["message"]

    site.configure("keyless", "credentials", {"KEY": "now it is set"})
    assert "keyless__echo" in site.listed("customer")


def test_the_list_is_the_same_bytes_whatever_runs(site, sidecar):
    site.release("probe/misbehave", "bike-workshop/free-slots", "probe/echo")
    before = listing(site)

    site.error("customer", "probe__misbehave", {"how": "exit"})
    assert listing(site) == before
    site.admin("POST", "/sync")
    assert listing(site) == before
    site.point_at(f"http://127.0.0.1:{free_port()}")
    assert site.ours("admin", "POST", "/sync").status_code == 502
    assert listing(site) == before


def test_our_own_ability_is_listed_only_beside_a_tool(site, agent):
    site.release("probe/echo", roles=["customer"])

    assert site.listed("admin") == []
    for user, expected in {"customer": ["probe__echo", GET_CALL], "subscriber": []}.items():
        with agent(user) as client:
            assert list(client.tools()) == expected


def test_background_is_a_parameter_only_where_the_manifest_allows_it(site, serve, tmp_path):
    tool = {"name": "echo", "description": "Echoes.", "input_schema": {}}
    write_probe(
        tmp_path, "probe", tools=[tool | {"bridge": {"background": True}}, tool | {"name": "count"}]
    )
    serve("probe/echo", "probe/count")
    schemas = {
        t["name"]: t["inputSchema"]["properties"]
        for t in site.ours("customer", "GET", "/tools").json()["tools"]
    }

    assert [list(schemas[name]) for name in ("probe__echo", "probe__count")] == [["background"], []]


@pytest.mark.parametrize("confirm", ["staff", "caller"])
def test_a_tool_is_offered_only_if_someone_can_confirm_it(site, confirm):
    robot = site.add_agent_user(f"robot-{confirm}", "customer")
    nobody_is_staff = "add_filter( 'user_has_cap', fn ( $held ) => [ 'selu_bridge_staff' => false ] + $held, 20 );"
    with site.plugin(nobody_is_staff):
        site.release("probe/count", confirm=confirm)

        assert site.listed(robot) == []
        assert ("probe__count" in site.listed("customer")) == (confirm == "caller")
        assert "nobody is staff" in site.error(robot, "probe__count")["message"]
    site.admin("POST", "/sync")
    assert "probe__count" in site.listed(robot)

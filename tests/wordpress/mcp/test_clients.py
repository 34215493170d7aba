"""The official client, over the MCP Adapter and over `selu-bridge mcp` alike."""

import contextlib

import pytest
from mcp import MCPError

from selu_bridge.core.ports import free_port
from selu_bridge.demo.mcp_clients import over_adapter, over_stdio
from support.agents import connected
from support.capabilities import future_date

GET_CALL = "selu-bridge__get_call"
READING = ("bike-workshop/free-slots", "bike-workshop/week-load")
WRITING = ("bike-workshop/book-appointment", "bike-workshop/cancel-appointment")


def test_each_user_is_listed_only_the_released_tools_that_they_may_run(site, agent):
    site.release(*READING, roles=["customer", "subscriber"])
    site.release(WRITING[0], roles=["customer"])
    reading = ["bike-workshop__free_slots", "bike-workshop__week_load"]

    for user, expected in {
        "customer": [*reading, "bike-workshop__book_appointment", GET_CALL],
        "subscriber": [*reading, GET_CALL],
        "admin": [],
    }.items():
        with agent(user) as client:
            assert list(client.tools()) == expected


def test_the_list_is_the_plugins_own_with_true_hints(site, agent):
    site.release(*READING, *WRITING, "probe/echo", "probe/typed")
    with agent("customer") as client:
        tools = client.tools()
    hints = {
        n: (t.annotations.read_only_hint, t.annotations.destructive_hint) for n, t in tools.items()
    }

    listed = [tool.model_dump(by_alias=True, exclude_none=True) for tool in tools.values()]
    assert listed == site.ours("customer", "GET", "/tools").json()["tools"]
    assert hints["bike-workshop__free_slots"] == (True, False)
    assert hints["bike-workshop__book_appointment"] == (False, False)
    assert hints["bike-workshop__cancel_appointment"] == (False, True)


def test_a_customer_books_and_only_they_or_staff_can_cancel(site, agent):
    site.become_a_new_site()
    site.release(*READING, *WRITING, "bike-workshop/list-appointments")
    day = {"date": future_date("Tue")}
    wish = day | {"time": "09:00", "name": "A customer", "service": "inspection"}

    with agent("customer") as client:
        booking = client.result("bike-workshop__book_appointment", wish)
        assert client.result("bike-workshop__free_slots", day)["free"] == 7
    number = {"booking_number": booking["booking_number"]}
    with agent("other_customer") as client:
        assert client.result("bike-workshop__list_appointments") == {"appointments": []}
        assert "no upcoming" in client.error("bike-workshop__cancel_appointment", number)
    with agent("admin") as client:
        assert client.result("bike-workshop__list_appointments") == {"appointments": [booking]}
        assert client.result("bike-workshop__cancel_appointment", number)["cancelled"]


def test_refusals_stand_alone(site, agent):
    site.release(*READING, roles=["subscriber"])
    site.release(WRITING[1], roles=["customer"])
    with agent("subscriber") as client:
        invalid = client.error("bike-workshop__free_slots", {"date": 5})
        closed = client.error("bike-workshop__free_slots", {"date": future_date("Sun")})
        forbidden = client.error("bike-workshop__cancel_appointment", {"booking_number": 1})
        with pytest.raises(MCPError, match="no_such_tool"):
            client.error("no_such_tool")

    assert "date: got 5; allowed is " in invalid
    assert "The next free slot is Tuesday" in closed
    assert "Your role is not allowed to use bike-workshop/cancel-appointment" in forbidden


def test_taking_a_release_back_holds_for_a_connected_agent(site, agent):
    site.release("probe/count")
    with agent("admin") as client:
        first = client.result("probe__count")["count"]
        site.admin("POST", "/abilities/probe/count", {"exposure": "internal"})
        assert client.tools() == {}
        # One route no longer knows the name; the other says why.
        with contextlib.suppress(MCPError):
            assert "internal" in client.error("probe__count")
        site.release("probe/count")
        assert client.result("probe__count")["count"] == first + 1


def test_json_keeps_its_shapes(site, agent):
    site.release("probe/echo", "probe/misbehave")
    shapes = {"a": {}, "b": [], "c": {"0": "x"}, "d": [{}], "e": None, "f": "\\ <ü> 🚲"}
    lookalike = {"success": False, "error": "no", "type": "image", "results": "x"}
    with agent("customer") as client:
        assert client.result("probe__echo", shapes) == shapes
        assert client.result("probe__echo", lookalike) == lookalike
        assert client.result("probe__echo", {}) == client.result("probe__echo") == {}
        assert client.result("probe__misbehave", {"how": "sloppy"}) == {"done": "not a boolean"}


def test_with_the_sidecar_down_tools_are_listed_and_a_call_says_why(site, agent):
    site.release("probe/echo")
    site.point_at(f"http://127.0.0.1:{free_port()}")
    with agent("customer") as client:
        assert list(client.tools()) == ["probe__echo", GET_CALL]
        assert "probably not running.\nThe tool did not run." in client.error("probe__echo")


@pytest.mark.usefixtures("adapter")
def test_the_default_server_offers_and_runs_only_what_is_released_to_the_user(site):
    site.release("probe/echo")
    site.release("probe/about", roles=["administrator"])
    connection = over_adapter(site, site.users["customer"], "mcp-adapter-default-server")
    with connected(connection) as client:
        found = client.ask("call_tool", "mcp-adapter-discover-abilities", {}).structured_content
        run = lambda name: {"ability_name": name, "parameters": {"a": {}}}
        answer = client.ask("call_tool", "mcp-adapter-execute-ability", run("probe/echo"))
        assert "not allowed" in client.error("mcp-adapter-execute-ability", run("probe/about"))
        assert "not exposed" in client.error("mcp-adapter-execute-ability", run("probe/count"))

    assert [a["name"] for a in found["abilities"] if "core/" not in a["name"]] == [
        "probe/echo",
        "selu-bridge/get-call",
    ]
    assert answer.structured_content["data"] == {"result": {"a": {}}}
    assert "PHP " not in site.take_debug_log()


@pytest.mark.usefixtures("adapter")
def test_our_server_is_built_only_for_its_own_route(site):
    report = """add_filter( 'rest_post_dispatch', function ( $response ) {
        $response->header( 'X-Servers', implode( ',', array_keys( WP\\MCP\\Core\\McpAdapter::instance()->get_servers() ) ) );
        return $response; } );"""
    with site.plugin(report):
        assert "selu-bridge" not in site.get("/wp-json/wp/v2/posts").headers["X-Servers"]
        for path in ("/wp-json/mcp/selu-bridge/", "/?rest_route=/mcp/selu-bridge"):
            response = site.get(path)
            assert (response.status_code, "selu-bridge" in response.headers["X-Servers"]) == (
                401,
                True,
            )


def test_the_stdio_server_needs_no_adapter(site):
    site.release("probe/echo")
    alone = "add_filter( 'option_active_plugins', fn () => [ 'selu-bridge/selu-bridge.php' ] );"
    with site.plugin(alone), connected(over_stdio(site, site.users["customer"])) as client:
        assert site.get("/wp-json/mcp/selu-bridge").status_code == 404
        assert client.result("probe__echo", {"a": 1}) == {"a": 1}


@pytest.mark.parametrize(
    ("address", "password", "cause"),
    [
        ("{url}", "", "Set SELU_BRIDGE_WP_USER"),
        ("{url}", "wrong", "did not accept the login"),
        ("shop.example", "any", "Start it with https://"),
        ("http://127.0.0.1:{closed}", "any", "Cannot reach"),
    ],
)
def test_the_stdio_server_says_why_it_cannot_start(site, cli_main, address, password, cause):
    login = {"SELU_BRIDGE_WP_USER": "customer", "SELU_BRIDGE_WP_PASSWORD": password}
    url = address.format(url=site.url, closed=free_port())
    done = cli_main("mcp", "--site", url, env=login)

    assert (done.returncode, done.stdout) == (1, "")
    assert cause in done.stderr

"""Who may run a tool, and from where."""

import pytest

from support.wordpress import PHP

COUNT = "return wp_get_ability( 'probe/count' )->execute();"
MCP_CALL = {"jsonrpc": "2.0", "id": 1, "method": "tools/call", "params": {"name": "probe__count"}}


@pytest.fixture
def foreign_plugin(site):
    with site.plugin((PHP / "foreign-servers.php").read_text()):
        yield


def assert_internal(response):
    assert "internal to this site" in response.text
    assert '"count"' not in response.text


def test_an_internal_tool_runs_for_the_sites_own_code(site):
    assert "result" in site.php(COUNT, "admin")
    assert "result" in site.cli(f"wp_set_current_user( 1 ); {COUNT}")
    assert "result" in site.php(f"define( 'DOING_CRON', true ); wp_set_current_user( 1 ); {COUNT}")


def test_nothing_runs_without_a_user(site):
    site.release("probe/count")

    for error in (site.php(COUNT), site.cli(COUNT)):
        assert (error["code"], error["data"]["status"]) == ("selu_bridge_forbidden", 401)


def test_roles_hold_for_internal_calls_too(site):
    assert "Your role is not allowed" in site.php(COUNT, "customer")["message"]


def test_roles_are_exactly_those_chosen(site):
    site.release("probe/count", roles=["customer"])
    statuses = {
        user: site.call(user, "probe__count").status_code
        for user in ("admin", "customer", "other_customer", "subscriber", None)
    }

    assert statuses == {
        "admin": 403,
        "customer": 200,
        "other_customer": 200,
        "subscriber": 403,
        None: 401,
    }


def test_our_tool_route_is_external_even_with_a_cookie(site):
    assert_internal(site.call("admin", "probe__count"))
    assert_internal(site.logged_in("admin").post("/wp-json/selu-bridge/v1/tools/probe__count"))


def test_a_tool_that_is_switched_off_stops_at_once(site):
    switch_off = "SeluBridge\\Configuration\\ToolRules::change_tool( SeluBridge\\Catalog\\Catalog::current()->tool( 'probe/count' ), [ 'exposure' => 'off' ] );"

    assert (
        "switched off" in site.php(f"wp_get_abilities(); {switch_off} {COUNT}", "admin")["message"]
    )


@pytest.mark.usefixtures("foreign_plugin")
class TestWhenAnotherPluginOpensEverything:
    def test_cores_run_route_is_refused(self, site):
        route = "/wp-abilities/v1/abilities/probe/count/run"

        assert_internal(site.rest("admin", "POST", route, {"input": {}}))
        assert_internal(site.logged_in("admin").post(f"/wp-json{route}", json={"input": {}}))
        assert_internal(
            site.logged_in("admin").post(
                f"/?rest_route={route.upper().replace('PROBE/COUNT', 'probe/count')}",
                json={"input": {}},
            )
        )

    def test_its_own_route_works_only_for_a_browser_in_wp_admin(self, site):
        assert "result" in site.logged_in("admin").post("/wp-json/shop/v3/run").json()
        assert_internal(site.rest("admin", "POST", "/shop/v3/run"))

        foreign_login = {"X-Foreign-Login": "1"}
        assert_internal(site.rest(None, "POST", "/shop/v3/run", headers=foreign_login))

        for message in (MCP_CALL, [MCP_CALL]):
            assert_internal(site.logged_in("admin").post("/wp-json/shop/v3/run", json=message))

    @pytest.mark.usefixtures("adapter")
    @pytest.mark.parametrize("login", ["password", "cookie"])
    @pytest.mark.parametrize("route", ["/shop/v3/helper", "/mcp/mcp-adapter-default-server"])
    def test_adapter_servers_neither_list_nor_run_it(self, site, login, route):
        def send(message, **headers):
            if login == "cookie":
                return site.logged_in("admin").post(
                    f"/wp-json{route}", json=message, headers=headers
                )
            return site.rest("admin", "POST", route, message, headers=headers)

        def ask(method, **params):
            return send(MCP_CALL | {"method": method, "params": params}, **session)

        session = {}
        session = {
            "Mcp-Session-Id": ask("initialize", protocolVersion="2025-11-25").headers[
                "Mcp-Session-Id"
            ]
        }
        if "default" in route:
            listing = ask("tools/call", name="mcp-adapter-discover-abilities")
            arguments = {"ability_name": "probe/count", "parameters": {}}
            call = ask("tools/call", name="mcp-adapter-execute-ability", arguments=arguments)
        else:
            listing, call = ask("tools/list"), ask("tools/call", name="probe__count")

        assert "result" in listing.json()
        assert "probe" not in listing.text
        assert_internal(call)
        # The default server logs each refusal.
        assert "PHP " not in site.take_debug_log()


def test_each_user_and_credential_has_a_container_of_its_own(site):
    site.release("probe/about")
    instance = lambda user: site.result(user, "probe__about")["instance"]
    in_browser = site.logged_in("customer").post("/wp-json/selu-bridge/v1/tools/probe__about")

    assert instance("customer") == instance("customer")
    assert (
        len(
            {
                instance("customer"),
                instance("other_customer"),
                in_browser.json()["result"]["instance"],
            }
        )
        == 3
    )


def test_a_long_running_command_sees_an_administrators_change(site):
    change = "$GLOBALS['wpdb']->query( \"UPDATE wp_usermeta SET meta_value = 'a:0:{}' WHERE user_id = $id AND meta_key = 'wp_capabilities'\" );"
    site.release("probe/count")
    code = f"""$id = wp_insert_user( [ 'user_login' => 'demoted', 'user_pass' => 'x', 'role' => 'customer' ] );
        wp_set_current_user( $id ); $first = wp_get_ability( 'probe/count' )->execute(); {change}
        return [ $first, wp_get_ability( 'probe/count' )->execute()->get_error_code() ];"""
    first, second = site.cli(code)

    assert ("result" in first, second) == (True, "selu_bridge_forbidden")

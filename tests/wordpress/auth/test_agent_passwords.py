"""Agent passwords, which open the tools and nothing else."""

import xmlrpc.client
from dataclasses import replace

import httpx
import pytest

from selu_bridge.demo.mcp_clients import over_adapter, over_stdio
from support.agents import connected
from support.screens import expect_notice, press, screen

HEALTH = (
    "return apply_filters( 'site_status_tests', [] )['direct']['selu_bridge_passwords']['test']();"
)


@pytest.fixture
def password(site):
    return site.ours("admin", "POST", "/agent-passwords", {}).json()["password"]


def test_it_works_on_both_mcp_routes(site, password):
    site.release("probe/echo")
    user = replace(site.users["admin"], app_password=password)
    for route in (over_stdio, over_adapter) if site.has_adapter else (over_stdio,):
        with connected(route(site, user)) as client:
            assert client.result("probe__echo", {"a": 1}) == {"a": 1}

    assert {call["credential"].partition(":")[0] for call in site.calls()} == {"agent"}


def test_it_opens_nothing_else_even_with_the_plugin_off(site, password):
    site.release("probe/echo")
    status = lambda method, path: (
        httpx.request(
            method, site.url + path, auth=("admin", password), trust_env=False
        ).status_code
    )
    elsewhere = [
        "/wp-json/wp/v2/users/1",
        "/wp-json/selu-bridge/v1/abilities/probe/echo",
        "/wp-json/selu-bridge/v1/agent-passwords",
        "/wp-json/selu-bridge/v1/credentials/probe",
        "/wp-json/selu-bridge/v1/files/file-1/media",
        "/wp-json/wp-abilities/v1/abilities/probe/echo/run",
        "/wp-json/selu-bridge/v1/tools/x?rest_route=/wp/v2/settings",
    ]
    assert status("GET", "/?rest_route=/selu-bridge/v1/tools") == 200
    assert {path: status("POST", path) for path in elsewhere} == dict.fromkeys(elsewhere, 401)

    call = xmlrpc.client.dumps(("admin", password), "wp.getUsersBlogs")
    assert (
        "faultCode"
        in httpx.post(
            f"{site.url}/xmlrpc.php?rest_route=/mcp/selu-bridge",
            content=call,
            auth=("admin", password),
            trust_env=False,
        ).text
    )
    with site.plugin("add_filter( 'option_active_plugins', '__return_empty_array' );"):
        assert status("GET", "/wp-json/wp/v2/users/me") == 401


def test_a_user_gets_one_for_themselves_alone(site):
    issue = lambda **wish: site.ours("customer", "POST", "/agent-passwords", wish).status_code

    assert [issue(name="Mine"), issue(login="admin"), issue(login="new", role="administrator")] == [
        200,
        403,
        403,
    ]


def test_an_administrator_makes_a_user_that_only_an_agent_can_be(site, tab):
    site.release("probe/echo")
    page = tab("admin")
    page.goto(screen("agents"))
    page.get_by_label("New username").fill("shop-agent")
    press(page, "Create the user and a password")
    expect_notice(page, "shop-agent")
    password = page.locator("pre").first.text_content()
    page.reload()

    assert password not in page.content()
    assert site.get("/wp-json/selu-bridge/v1/tools", auth=("shop-agent", password)).json()["tools"]
    login = "wp_set_password( 'known', username_exists( 'shop-agent' ) ); return wp_authenticate( 'shop-agent', 'known' );"
    assert site.php(login)["code"] == "selu_bridge_agent_only"


def test_site_health_warns_of_a_confirmed_tool_called_with_an_unrestricted_password(site, password):
    site.release("probe/count", confirm="caller")
    site.release("probe/echo")
    site.call("customer", "probe__echo")
    httpx.post(
        f"{site.url}/wp-json/selu-bridge/v1/tools/probe__count",
        auth=("admin", password),
        trust_env=False,
    ).raise_for_status()
    assert site.php(HEALTH)["status"] == "good"

    site.call("customer", "probe__count")
    warning = site.php(HEALTH)
    assert warning["status"] == "recommended"
    assert "customer (Demo agent)" in warning["description"]

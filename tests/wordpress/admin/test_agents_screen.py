"""Ready configurations, what an agent sees, and the connection test."""

import json
import shlex
import tomllib

import pytest
from playwright.sync_api import expect

from support.agents import configured, connected
from support.hosting import PLAIN_PERMALINKS, under_blog
from support.screens import expect_notice, press, screen, send_form

NO_ADAPTER = "add_filter( 'option_active_plugins', fn ( $all ) => array_diff( $all, [ 'mcp-adapter/mcp-adapter.php' ] ) );"
SHOWN = """
    return array_column( ( new SeluBridge\\Admin\\Agents\\ClientConfigurations( 'customer', $values['password'] ) )->all(), 1 );
"""


def issue(page, login):
    page.goto(screen("agents"))
    page.get_by_label("Username", exact=True).fill(login)
    press(page, "Make a password")


def as_file(command):
    """What `claude mcp add` would store."""
    words = shlex.split(command)
    if "--header" in words:
        return {
            "mcpServers": {words[5]: {"url": words[6], "headers": dict([words[8].split(": ")])}}
        }
    variables = dict(
        words[at + 1].split("=", 1) for at, word in enumerate(words) if word == "--env"
    )
    program, *arguments = words[words.index("--") + 1 :]
    return {"mcpServers": {words[3]: {"command": program, "args": arguments, "env": variables}}}


def distinct(files):
    """Leaves out a file whose server entry is the same as another's. Each connection takes time."""
    return {json.dumps(list(file.values()), sort_keys=True): file for file in files}.values()


@pytest.mark.usefixtures("adapter")
@pytest.mark.parametrize("plugin", ["", NO_ADAPTER], ids=["adapter", "no adapter"])
@pytest.mark.slow
def test_every_configuration_connects_as_shown(site, tab, plugin):
    site.release("probe/echo")
    with site.plugin(plugin):
        page = tab("admin")
        issue(page, "customer")
        _, command, *texts = page.locator("pre").all_text_contents()
        files = [(json if text.startswith("{") else tomllib).loads(text) for text in texts]
        for file in distinct([as_file(command), *files]):
            with connected(configured(file)) as agent:
                assert agent.result("probe__echo", {"a": 1}) == {"a": 1}
        page.get_by_role("button", name="Test the connection").click()
        expect(page.get_by_text("The new password works")).to_be_visible()
        page.get_by_role("button", name="Copy").click()
        expect(page.locator("details[open]")).to_contain_text("Copied.")

    assert [list(file) for file in files] == [
        [key] for key in ("mcpServers", "mcp_servers", "mcpServers", "servers", "mcpServers")
    ]


@pytest.mark.slow
@pytest.mark.usefixtures("adapter")
@pytest.mark.parametrize("permalinks", ["", PLAIN_PERMALINKS], ids=["pretty", "plain"])
def test_a_site_under_a_path_connects_both_ways(site, permalinks):
    site.release("probe/echo")
    password = site.admin("POST", "/agent-passwords", {"login": "customer"})["password"]
    with site.plugin(permalinks), under_blog(site):
        _, over_stdio, _, over_http, *_ = site.cli(SHOWN, password=password)
        for file in (over_stdio, over_http):
            assert "/blog" in file
            with connected(configured(json.loads(file))) as agent:
                assert agent.result("probe__echo") == {}


def test_the_preview_is_the_list_that_the_agent_gets(site, tab):
    site.release("probe/echo")
    site.release("probe/count", roles=["administrator"])
    page = tab("admin")
    page.goto(screen("agents", user="customer"))
    assert page.locator(".selu-bridge tbody td:first-child").all_text_contents() == site.listed(
        "customer"
    )
    expect(page.get_by_text("sees 2 tools, at about")).to_be_visible()

    page.goto(screen("agents", user="subscriber"))
    expect(page.get_by_text("Release one for their role: Subscriber")).to_be_visible()
    issue(page, "nobody")
    expect_notice(page, "There is no user “nobody”")
    issue(page, "admin")
    expect(page.get_by_text("This user is staff")).to_be_visible()


@pytest.mark.slow
@pytest.mark.usefixtures("adapter")
def test_the_connection_test_names_each_fault_and_its_remedy(site, sidecar, tab):
    unstarted = f"{NO_ADAPTER} require WP_PLUGIN_DIR . '/mcp-adapter/includes/Core/McpAdapter.php';"
    faults = {
        "unset( $_SERVER['PHP_AUTH_PW'], $_SERVER['HTTP_AUTHORIZATION'] );": "CGIPassAuth On",
        "add_filter( 'wp_is_application_passwords_available', '__return_false' );": "switched them off",
        unstarted: "without starting it",
        "define( 'SELU_BRIDGE_TOKEN', 'wrong' );": "refused this site",
    }
    page = tab("admin")
    page.goto(screen("agents"))
    for plugin, remedy in faults.items():
        with site.plugin(plugin):
            page.get_by_role("button", name="Test the connection").click()
            expect(page.locator("#selu-bridge-findings .notice-error")).to_contain_text(remedy)

    issue(page, "customer")
    with site.plugin(next(iter(faults))):
        page.get_by_role("button", name="Test the connection").click()
        expect(page.get_by_text("The new password does not work")).to_be_visible()


def test_site_health_tests_the_sidecar_and_tells_no_secret(site, sidecar, tab):
    # Not from the page, whose other sections ask wordpress.org.
    information = """
        require_once ABSPATH . 'wp-admin/includes/class-wp-debug-data.php';
        return WP_Debug_Data::format( apply_filters( 'debug_information', [] ), 'debug' );
    """
    copied = site.php(information, "admin")
    assert "capabilities: bike-workshop, probe" in copied
    assert sidecar.url not in copied
    assert sidecar.token not in copied

    page = tab("admin")
    site.point_at(sidecar.url, "wrong")
    only_ours = "add_filter( 'site_status_tests', fn ( $kinds ) => array_map( fn ( $tests ) => array_filter( $tests, fn ( $name ) => str_starts_with( $name, 'selu' ), ARRAY_FILTER_USE_KEY ), $kinds ), 99 );"
    with site.plugin(only_ours):
        page.goto("/wp-admin/site-health.php")
        expect(page.locator("#health-check-issues-critical")).to_contain_text(
            "The sidecar cannot be used"
        )
        expect(page.locator("#health-check-issues-recommended")).to_contain_text(
            "No tool is released"
        )


def test_no_user_is_made_while_passwords_are_off(site):
    with site.plugin("add_filter( 'wp_is_application_passwords_available', '__return_false' );"):
        answer = send_form(
            site, "admin", screen("agents"), "new_user", login="early", role="customer"
        )

    assert "Application passwords are off" in answer.text
    assert site.php("return username_exists( 'early' );") is False

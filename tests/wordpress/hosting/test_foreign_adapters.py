"""Other plugins bring their own copies of the MCP Adapter: old, prefixed, or mixed with the official one."""

import json

import pytest

from selu_bridge.demo.mcp_clients import over_adapter
from support.agents import connected
from support.capabilities import write_probe
from support.raw_json import mcp_session, rpc, tool_call
from support.stacks.adapters import NAME, bundled

# The callback takes any class, as a plugin that is written for several copies must.
SERVER = r"""
add_action( 'mcp_adapter_init', static function ( object $adapter ): void {
    $transport = str_replace( 'Core\McpAdapter', 'Transport\HttpTransport', $adapter::class );
    $adapter->create_server( 'helper', 'mcp', 'helper', 'Helper', 'Lists what it likes.', '1', [ $transport ], null, null, [ 'probe/echo', 'probe/count' ] );
} );
"""
TOO_OLD = ("critical", "The MCP Adapter is too old")


@pytest.fixture(autouse=True)
def released(site, serve, stack_parts, tmp_path):
    if "prefixed-adapter" in stack_parts:
        pytest.skip("these tests bring the foreign adapters themselves")
    # A prompt takes more of the adapter's classes.
    (write_probe(tmp_path, "probe") / "prompt.md").write_text("Be brief.")
    serve("probe/echo")
    site.release("probe/count", exposure="internal")


def adapter_finding(site):
    [found] = (one for one in site.admin("GET", "/health") if "MCP Adapter" in one["label"])
    return (found["status"], found["label"]), found["advice"]


def assert_unharmed(site):
    assert site.rest("admin", "GET", "/wp/v2/posts").status_code == 200
    assert "selu-bridge/v1" in site.rest("customer", "GET", "/").json()["namespaces"]
    assert site.logged_in("admin").get("/wp-admin/post-new.php").status_code == 200
    assert "probe/echo" in site.admin("GET", "/surface")["ours"]
    assert site.call("customer", "probe__echo").status_code == 200


def test_the_adapters_hooks_take_any_copys_classes(site):
    """Needs no real copy, so it runs everywhere."""
    code = """
        $foreign = new class() { function get_servers() { return []; } };
        foreach ( $GLOBALS['wp_filter']['mcp_adapter_init']->callbacks[10] as [ 'function' => $callback ] ) {
            if ( is_array( $callback ) && is_string( $callback[0] ) && str_starts_with( $callback[0], 'SeluBridge' ) ) { $callback( $foreign ); }
        }
        $hooks = preg_grep( '/^mcp_adapter_(?!init)/', array_keys( $GLOBALS['wp_filter'] ) );
        return array_map( fn ( $hook ) => $foreign === apply_filters( $hook, $foreign, $foreign, $foreign, $foreign ), array_values( $hooks ) );
    """

    assert set(site.php(code)) == {True}


@pytest.mark.usefixtures("adapter")
@pytest.mark.parametrize("home", ["plugins", pytest.param("mu-plugins", marks=pytest.mark.slow)])
def test_a_prefixed_copy_beside_the_official_one_changes_nothing(site, home):
    with bundled(site, "prefixed", home, official=True):
        assert_unharmed(site)
        assert adapter_finding(site)[0] == ("good", "The MCP Adapter is active")
        with connected(over_adapter(site, site.users["customer"])) as agent:
            assert "probe__echo" in agent.tools()


@pytest.mark.parametrize(
    ("version", "home", "official", "starts", "expected"),
    [
        ("0.4.1", "plugins", True, True, TOO_OLD),
        ("prefixed", "mu-plugins", False, True, ("recommended", "The MCP Adapter is not active")),
        *(
            pytest.param(*case, TOO_OLD, marks=pytest.mark.slow)
            for case in [
                ("0.4.1", "plugins", False, True),
                ("0.4.1", "themes", True, True),
                ("0.4.1", "mu-plugins", False, True),
                ("0.3.0", "plugins", True, False),
                ("0.3.0", "plugins", False, False),
                ("0.3.0", "themes", False, True),
            ]
        ),
    ],
)
def test_an_unusable_copy_harms_nothing_and_its_owner_is_named(
    site, request, version, home, official, starts, expected
):
    if official:
        request.getfixturevalue("adapter")
    with bundled(site, version, home, official=official, starts=starts):
        assert_unharmed(site)
        grade, advice = adapter_finding(site)

        assert grade == expected
        assert f"“{NAME}”" in advice
        assert "ctivate" in advice
        assert site.rest("customer", "POST", "/mcp/selu-bridge", {}).status_code == 404


@pytest.mark.usefixtures("adapter")
@pytest.mark.parametrize(
    ("version", "label"),
    [("", "The MCP Adapter is active"), ("9.0.0", "Two versions of the MCP Adapter are mixed")],
)
def test_two_new_copies_may_mix_only_if_they_are_of_one_version(site, tmp_path, version, label):
    source = site.root / "wp-content/plugins/mcp-adapter/includes/Core"
    (tmp_path / "Core").mkdir()
    (tmp_path / "Core/McpServer.php").write_text((source / "McpServer.php").read_text())
    main = f"const VERSION = '{version}';" if version else (source / "McpAdapter.php").read_text()
    (tmp_path / "Core/McpAdapter.php").write_text(main)

    with site.plugin(f"add_action( 'init', fn () => require '{tmp_path}/Core/McpServer.php' );"):
        assert adapter_finding(site)[0][1] == label


@pytest.mark.usefixtures("adapter")
def test_any_other_failure_of_our_server_leaves_the_index_alone(site):
    with site.plugin(r"namespace WP\MCP\Domain\Prompts; class McpPrompt {}"):
        assert site.rest("customer", "GET", "/").status_code == 200

    assert "could not create its MCP server" in site.take_debug_log()


@pytest.mark.parametrize("version", ["0.4.1", "prefixed", pytest.param("0.3.0", marks=pytest.mark.slow)])  # fmt: skip
def test_a_foreign_server_neither_lists_nor_runs_an_unreleased_tool(site, version):
    name = ("probe__{}" if version == "prefixed" else "probe-{}").format
    with bundled(site, version, "plugins", official=False), site.plugin(SERVER):
        send = mcp_session(site, "helper")
        listed = send(rpc("tools/list")).json()["result"]["tools"]
        if version != "prefixed":
            [in_batch, _] = send(f"[{rpc('tools/list')},{rpc('ping')}]").json()
            assert in_batch["result"]["tools"] == listed
        refusal = send(tool_call(name("count"), "{}")).json()
        send(tool_call(name("echo"), "{}"))
        surface = site.admin("GET", "/surface")["ours"]

    assert [tool["name"] for tool in listed] == [name("echo")]
    assert "is internal to this site" in json.dumps(refusal)
    assert (site.calls()[-1]["route"], site.calls()[-1]["ran"]) == ("mcp", "yes")
    assert "server:mcp/helper" in surface["probe/count"]["routes"]


@pytest.mark.slow
def test_an_old_adapters_stdio_server_is_an_external_caller(site):
    code = """
        wp_set_current_user( 1 );
        rest_get_server();
        $is_permitted = fn () => true === wp_get_ability( 'probe/count' )->check_permissions();
        $before = $is_permitted();
        ob_start();
        ( new WP\\MCP\\Cli\\StdioServerBridge( WP\\MCP\\Core\\McpAdapter::instance()->get_server( 'helper' ) ) )->serve();
        ob_end_clean();
        return [ $before, $is_permitted() ];
    """
    with bundled(site, "0.4.1", "plugins", official=False), site.plugin(SERVER):
        assert site.cli(code) == [True, False]

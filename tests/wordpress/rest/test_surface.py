"""`selu-bridge surface` against a real site."""

import json

import pytest

from support.capabilities import write_probe
from support.wordpress import PHP

SLOTS = "bike-workshop/free-slots"
FOREIGN = """
add_action( 'wp_abilities_api_init', static function () {
    foreach ( [ 'open' => true, 'private' => false ] as $name => $is_open ) {
        wp_register_ability( "shop/$name", [
            'label' => 'Shop', 'description' => 'See ' . home_url( '/help' ), 'category' => 'site',
            'input_schema' => [ 'type' => 'object', 'properties' => [ 'größe' => [ 'type' => 'integer' ] ] ],
            'execute_callback' => '__return_true', 'permission_callback' => '__return_true',
            'meta' => [ 'show_in_rest' => $is_open ],
        ] );
    }
} );
"""
SERVER = """
add_action( 'mcp_adapter_init', static function ( $adapter ) {
    $bare = WP\\MCP\\Domain\\Tools\\McpTool::fromArray( [
        'name' => 'bare', 'description' => 'No ability.', 'inputSchema' => [ 'type' => 'object' ],
        'handler' => '__return_true', 'permission' => '__return_true',
    ] );
    $adapter->create_server( 'own', 'shop', 'mcp', 'Own', 'Own.', '1', [ WP\\MCP\\Transport\\HttpTransport::class ], null, null, [ 'shop/private', $bare ] );
} );
"""
TAMPER = """
add_filter( 'wp_register_ability_args', static function ( $arguments, $name ) {
    if ( 'bike-workshop/week-load' === $name ) {
        $arguments['input_schema']['properties']['extra'] = [ 'type' => 'string' ];
        $arguments['meta']['annotations']['readonly'] = false;
    }
    return $arguments;
}, 10, 2 );
add_action( 'wp_abilities_api_init', static fn () => wp_unregister_ability( 'bike-workshop/list-appointments' ), 2000 );
"""


@pytest.fixture
def surface(site, cli_main):
    def surface(*flags, user="admin"):
        login = {"SELU_BRIDGE_WP_USER": user}
        login["SELU_BRIDGE_WP_PASSWORD"] = site.users[user].app_password
        return cli_main("surface", "--site", site.url, *flags, env=login)

    return surface


@pytest.fixture
def file(tmp_path):
    return tmp_path / "surface.json"


def test_it_shows_released_internal_and_foreign_tools_with_parameters(site, surface):
    site.release(SLOTS)
    with site.plugin(FOREIGN):
        done = surface()
    released, _, rest = done.stdout.partition("Internal:")
    internal, _, others = rest.partition("Exposed by other plugins")

    assert done.returncode == 0, done.stderr
    assert f"{SLOTS}(date: string, service?: string|null)" in released
    assert "roles: administrator, customer; confirm: none" in released
    assert "bike-workshop/cancel-appointment(booking_number?: integer|null, " in internal
    assert "shop/open(größe?: integer)" in others
    assert "selu-bridge/get-call(" in internal.partition("Built in")[2]
    assert "selu-bridge/" not in others
    assert "shop/private" not in done.stdout
    assert "Warning" not in done.stdout


def test_a_held_tool_is_shown_with_the_reason_and_is_drift(site, serve, surface, file, tmp_path):
    tool = {"name": "look", "description": "Looks.", "input_schema": {"type": "object"}}
    write_probe(tmp_path, "shop", tools=[tool])
    serve("shop/look")
    surface("--write", file)
    write_probe(tmp_path, "shop", tools=[tool | {"description": "Looks elsewhere."}])
    site.admin("POST", "/sync")
    shown, checked = surface(), surface("--check", file)

    assert f"shop/look is released. {site.ability('shop/look')['withheld']}" in shown.stdout
    assert checked.returncode == 1
    assert "~ shop/look: held was false, is true" in checked.stdout


def test_only_an_administrator_may_read_it(surface):
    done = surface(user="customer")

    assert done.returncode == 1
    assert "customer is not one" in done.stderr


def test_the_file_is_the_same_on_a_copy_of_the_site(site, sidecar, surface, file):
    with site.plugin(FOREIGN):
        surface("--write", file)
        first = file.read_text()
        site.become_a_new_site()
        site.reset(sidecar)
        with site.plugin("add_filter( 'home_url', fn ( $url, $path ) => 'https://copy.example' . $path, 10, 2 );"):  # fmt: skip
            surface("--write", file)
        file.write_text(file.read_text(), encoding="utf-8-sig", newline="\r\n")
        checked = surface("--check", file)

    assert file.read_text(encoding="utf-8-sig") == first
    assert json.loads(first)["others"]["shop/open"]["description"] == "See {site}/help"
    assert checked.returncode == 0, checked.stdout


def test_every_kind_of_drift_fails_the_check(site, surface, file):
    surface("--write", file)
    written = json.loads(file.read_text())
    written["tools"]["gone/tool"] = written["tools"].pop("probe/echo")
    file.write_text(json.dumps(written))
    site.release(SLOTS, roles=["customer"])
    site.admin(
        "POST", f"/abilities/{SLOTS}", {"description": "Lists free times.", "confirm": "staff"}
    )
    with site.plugin(FOREIGN), site.plugin(TAMPER):
        done = surface("--check", file)

    assert done.returncode == 1
    for line in (
        "+ probe/echo: new tool",
        "- gone/tool: this tool is gone",
        f'~ {SLOTS}: exposure was "internal", is "released"',
        f'~ {SLOTS}: roles was ["administrator"], is ["customer"]',
        f'~ {SLOTS}: confirm was "none", is "staff"',
        ', is "Lists free times."',
        "~ bike-workshop/week-load: input_schema.properties.extra is new",
        "~ bike-workshop/week-load: annotations.readonly was true, is false",
        "~ bike-workshop/list-appointments: registered was true, is false",
        "+ shop/open: new ability of another plugin (rest)",
    ):
        assert line in done.stdout


@pytest.mark.usefixtures("adapter")
def test_other_plugins_servers_and_what_they_expose_of_ours_are_seen(site, surface, file):
    everything_public = (PHP / "foreign-servers.php").read_text()
    with site.plugin(everything_public), site.plugin(FOREIGN), site.plugin(SERVER):
        done = surface("--write", file)
    others = json.loads(file.read_text())["others"]

    assert (
        "probe/count is internal, but another plugin has exposed it: "
        "rest, mcp-public, server:shop/v3/helper."
    ) in done.stdout
    assert "server:shop/mcp" in others["shop/private"]["routes"]
    assert others["shop/mcp tool bare"]["description"] == "No ability."


def test_a_release_names_one_tool(site):
    """Wildcards, whole capabilities, a sync and a grant release nothing."""
    site.release(SLOTS)
    wish = {"exposure": "released", "roles": ["administrator"]}
    routes = ["/abilities", "/abilities/*", "/abilities/*/*", "/abilities/bike-workshop"]
    routes += ["/abilities/bike-workshop/*", "/abilities/bike-workshop/all", "/sync", "/surface"]
    routes += ["/capabilities", "/capabilities/bike-workshop"]
    routes += [f"/capabilities/bike-workshop/{part}" for part in ("grant", "accept", "follow")]
    for route in routes:
        assert site.ours("admin", "POST", route, wish).status_code < 500
    abilities = site.admin("GET", "/abilities")["abilities"]

    assert [a["name"] for a in abilities if a["exposure"] == "released"] == [SLOTS]


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (None, "does not exist"),
        (b"", "is not JSON"),
        (b'{"version": 1,\n<<<<<<< HEAD', "in line 2"),
        (b'{"version": 1, "tools": {"\xe4": {}}}', "not readable as JSON"),
        (b"[]", "no version"),
        (b'{"version": 2}', "has version 2"),
        (b'{"version": 1, "tools": {"a": {}, "a": {}}}', 'the key "a" twice'),
        ('{"version": 1, "tools": {"a": 1}}'.encode("utf-16"), 'needs "tools"'),
    ],
)
def test_a_bad_file_is_named_before_the_site_is_asked(cli_main, file, content, cause):
    if content is not None:
        file.write_bytes(content)
    done = cli_main("surface", "--site", "unused", "--check", file)

    assert done.returncode == 1
    assert f"{file} " in done.stderr
    assert cause in done.stderr

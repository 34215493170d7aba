"""The site keeps working when the sidecar fails, and other pages pay nothing for the plugin."""

import socket
import zipfile

import pytest

from selu_bridge.core.environment import VERSION
from selu_bridge.core.ports import free_port
from support.capabilities import SHARED, write_probe
from support.network.servers import http_server, self_signed
from support.screens import screen

SHORT_WAIT = "define( 'SELU_BRIDGE_WAIT_SECONDS', 1 );"


def failure(site):
    response = site.call("customer", "probe__echo")
    error = response.json()
    assert (response.status_code, error["code"]) == (502, "selu_bridge_sidecar_unreachable")
    return error["data"]["ran"], error["message"]


@pytest.fixture(autouse=True)
def released(site):
    site.release("probe/echo", "probe/count")


def test_a_sidecar_that_is_down_fails_calls_and_syncs_but_changes_nothing(site):
    before = site.admin("GET", "/abilities")
    site.point_at(f"http://127.0.0.1:{free_port()}")

    assert failure(site)[0] == "no"
    assert site.ours("admin", "POST", "/sync").status_code == 502
    assert site.admin("GET", "/abilities") == before


def test_a_sidecar_that_never_answers_may_have_run_the_tool(site):
    with socket.create_server(("127.0.0.1", 0)) as silent, site.plugin(SHORT_WAIT):
        site.point_at(f"http://127.0.0.1:{silent.getsockname()[1]}")
        ran, message = failure(site)

    assert ran == "maybe"
    assert "no answer within 4 seconds" in message
    assert "The tool may have run" in message


def test_a_wrong_token_is_not_blamed_on_the_caller(site, sidecar):
    site.point_at(sidecar.url, "wrong")

    assert "refused this site’s token" in failure(site)[1]  # noqa: RUF001


@pytest.mark.parametrize(
    "answer", [(200, {}, b"<html>"), (200, {}, b"5"), (500, {}, b'{"error":1}')]
)
def test_another_server_at_the_address_is_recognised(site, answer):
    with http_server(lambda _: answer) as url:
        site.point_at(url)

        assert "is not a Selu Bridge sidecar" in failure(site)[1]
        assert site.ours("admin", "POST", "/sync").status_code == 502


def test_a_redirect_does_not_carry_the_token_away(site):
    seen = []
    with (
        http_server(lambda request: seen.append(request) or (200, {}, b"{}")) as elsewhere,
        http_server(lambda _: (307, {"Location": elsewhere}, b"")) as url,
    ):
        site.point_at(url)
        assert "HTTP 307" in failure(site)[1]

    assert seen == []


def test_an_untrusted_certificate_is_named(site, tmp_path):
    tls = self_signed(tmp_path / "server.pem", "127.0.0.1")
    with http_server(lambda _: (200, {}, b"{}"), tls) as url:
        site.point_at(url)
        ran, message = failure(site)

    assert ran == "no"
    assert "certificate is not trusted" in message


def test_a_blocked_host_names_the_remedy(site):
    site.point_at("https://sidecar.invalid")
    ran, message = failure(site)

    assert ran == "no"
    assert "WP_ACCESSIBLE_HOSTS" in message


def test_constants_override_the_stored_connection(site, sidecar):
    site.point_at(f"http://127.0.0.1:{free_port()}")
    constants = f"define( 'SELU_BRIDGE_URL', '{sidecar.url}/' ); define( 'SELU_BRIDGE_TOKEN', '{sidecar.token}' );"
    with site.plugin(constants):
        assert site.result("customer", "probe__echo") == {}


def test_pages_lists_and_the_registry_never_call_the_sidecar(site):
    seen = []
    early_reader = "add_action( 'init', fn () => header( 'X-Ours: ' . (int) wp_has_ability( 'probe/echo' ) ) );"
    with http_server(lambda request: seen.append(request) or (500, {}, b"")) as url:
        site.point_at(url)
        with site.plugin(early_reader):
            assert site.get("/").headers["X-Ours"] == "1"
        assert "Bike workshop" in site.logged_in("admin").get(screen("tools")).text
        assert site.ours("customer", "GET", "/tools").is_success
        assert site.rest("customer", "GET", "/wp-abilities/v1/abilities").is_success

    assert seen == []


def test_a_front_end_page_makes_no_extra_query_and_loads_no_class(site):
    report = """add_action( 'shutdown', fn () => printf( '<!--%d %d', get_num_queries(),
        count( preg_grep( '/^SeluBridge/', get_declared_classes() ) ) ) );"""
    inactive = """add_filter( 'option_active_plugins',
        fn ( $all ) => array_diff( $all, [ 'selu-bridge/selu-bridge.php' ] ) );"""
    measure = lambda: site.get("/").text.rpartition("<!--")[2].split()
    with site.plugin(report):
        measure()
        with_plugin = measure()
        with site.plugin(inactive):
            without_plugin = measure()

    assert with_plugin == without_plugin
    assert int(with_plugin[0]) > 0 or "redis" in site.stack
    assert with_plugin[1] == "0"


@pytest.mark.parametrize(
    ("pretence", "named"),
    [
        ("namespace SeluBridge; function phpversion() { return '7.4.33'; }", "PHP 7.4.33"),
        (
            "define( 'WP_RUN_CORE_TESTS', true ); $GLOBALS['_wp_tests_wp_version'] = '6.8';",
            "WordPress 6.9",
        ),
    ],
)
def test_on_too_old_a_platform_there_is_a_notice_and_nothing_else(site, pretence, named):
    admin = site.logged_in("admin")
    with site.plugin(pretence):
        page = admin.get("/wp-admin/plugins.php").text
        assert site.get("/").is_success
        assert site.ours("admin", "GET", "/tools").status_code == 404

    assert "Selu Bridge is doing nothing" in page
    assert named in page


def test_the_zip_is_an_ordinary_plugin_without_the_adapter(cli_main, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    assert cli_main("plugin-zip").returncode == 0
    with zipfile.ZipFile(tmp_path / "selu-bridge.zip") as archive:
        names = archive.namelist()
        header = archive.read("selu-bridge/selu-bridge.php").decode()

    assert all(name.startswith("selu-bridge/") for name in names)
    assert not [name for name in names if "vendor" in name or "mcp-adapter" in name]
    assert "Requires Plugins" not in header
    assert header.count(VERSION) == 2


def test_an_overload_is_passed_on_with_its_retry_time(site, start_sidecar, tmp_path):
    folder = write_probe(tmp_path, "probe", sharing=SHARED | {"max_concurrent": 1})
    api = start_sidecar("process", folder, SELU_BRIDGE_MAX_QUEUE=1, SELU_BRIDGE_STOP_SECONDS=0.1)
    site.reset(api)
    site.release("probe/echo")
    own = {"site": site.php("return SeluBridge\\Sidecar\\SiteIdentity::id();")}
    api.result("probe/about", **own)
    for _ in range(2):
        api.invoke("probe/misbehave", {"how": "hang"}, wait_seconds=0.05, **own)
    response = site.call("customer", "probe__echo")

    assert (response.status_code, response.headers["Retry-After"]) == (503, "2")
    assert response.json()["data"]["retry_after"] == 2
    assert response.json()["message"].endswith("Try again in 2 s.\nThe tool did not run.")


def test_another_route_registers_none_of_ours_but_can_still_use_them(site):
    other = """add_action( 'rest_api_init', fn () => register_rest_route( 'other/v1', '/look', [
        'permission_callback' => '__return_true',
        'callback' => fn () => [
            in_array( 'selu-bridge/v1', rest_get_server()->get_namespaces(), true ),
            rest_do_request( '/selu-bridge/v1/settings' )->get_status(),
        ],
    ] ) );"""
    with site.plugin(other):
        assert site.rest("admin", "GET", "/other/v1/look").json() == [False, 200]
    assert "selu-bridge/v1" in site.rest(None, "GET", "/").json()["namespaces"]

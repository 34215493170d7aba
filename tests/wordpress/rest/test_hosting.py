"""Answers behind a page cache, after stray output, and with something in front of the site."""

import pytest
from playwright.sync_api import expect

from support.network.servers import http_server
from support.screens import screen

CORE = "/wp-abilities/v1/abilities"
# Does what cache plugins do: it knows a login only by its cookie, and obeys the constant.
CACHE_PLUGIN = """
header_register_callback( fn () => header( 'X-Stored: ' . ( defined( 'DONOTCACHEPAGE' ) ? 'no' : 'yes' ) ) );
add_filter( 'rest_send_nocache_headers', '__return_false' );
add_filter( 'rest_post_dispatch', function ( $response ) {
    $response->header( 'Cache-Control', 'public, max-age=604800' );
    return $response;
} );
add_action( 'rest_api_init', fn () => register_rest_route( 'other/v1', '/about', [
    'permission_callback' => '__return_true',
    'callback' => fn () => wp_get_ability( 'probe/about' )->execute(),
] ) );
"""
NOT_FOR_TESTS = "if ( str_contains( $_SERVER['REQUEST_URI'], '/run-' ) ) { return; }"
UNBUFFERED = "while ( ob_get_level() ) { ob_end_flush(); }"
MARK = f'{NOT_FOR_TESTS} {UNBUFFERED} echo "\\u{{FEFF}}";'
NOTICE = f"{NOT_FOR_TESTS} {UNBUFFERED} echo '<b>Notice</b>: in [old.php]'; add_action( 'shutdown', fn () => print '<!-- 1 s -->' );"
PROMPT = (
    401,
    {"WWW-Authenticate": 'Basic realm="Staging"'},
    b"<html><title>Authorization Required</title></html>",
)


def upload(site):
    files = {"file": ("page.html", b"<script>alert(1)</script>", "text/html")}
    return f"/files/{site.ours('customer', 'POST', '/files', files=files).json()['artifact_id']}"


@pytest.fixture
def login(site):
    password = site.users["admin"].app_password
    return {"SELU_BRIDGE_WP_USER": "admin", "SELU_BRIDGE_WP_PASSWORD": password}


def test_no_cache_may_store_a_private_answer(site):
    site.release("probe/about")
    file = upload(site)
    hello = {"jsonrpc": "2.0", "id": 1, "method": "initialize", "params": {}}
    with site.plugin(CACHE_PLUGIN):
        public = site.rest("admin", "GET", "/wp/v2/posts")
        private = [
            site.ours("admin", "GET", "/calls"),
            site.ours("customer", "GET", "/tools"),
            site.ours(None, "GET", "/tools"),
            site.ours("customer", "GET", file),
            site.get("/?rest_route=/SELU-bridge/v1/tools"),
            site.rest("customer", "GET", CORE),
            site.rest("customer", "GET", f"{CORE}/probe/about/run"),
            site.rest("customer", "POST", "/mcp/selu-bridge", hello),
            site.rest("customer", "GET", "/other/v1/about"),
        ]

    assert (public.headers["X-Stored"], public.headers["Cache-Control"][:6]) == ("yes", "public")
    for response in private:
        assert response.headers["X-Stored"] == "no", response.url
        assert "no-store, private" in response.headers["Cache-Control"], response.url


def test_stray_output_that_is_still_buffered_is_dropped(site):
    with site.plugin(f"{NOT_FOR_TESTS} ob_start(); echo 'stray';"):
        response = site.ours("customer", "GET", "/tools")

    assert response.text == '{"tools":[]}'


@pytest.mark.parametrize("stray", [MARK, NOTICE], ids=["mark", "notice"])
@pytest.mark.parametrize("agent", ["in-process"], indirect=True)
def test_after_stray_output_an_error_is_known_by_its_body(site, agent, stray):
    site.release("probe/echo")
    with site.plugin(stray), agent("customer") as client:
        assert site.call("customer", "probe__count").status_code == 200
        assert client.result("probe__echo", {"a": 1}) == {"a": 1}
        assert "is internal" in client.error("probe__count")
    site.take_debug_log()


def test_a_download_without_its_headers_is_refused(site):
    site.release("probe/echo")
    file = upload(site)
    with site.plugin(MARK):
        response = site.ours("customer", "GET", file)
    site.take_debug_log()

    assert "<script>" not in response.text
    assert "cannot be sent safely" in response.json()["message"]


def test_doctor_names_the_file_that_prints(site, cli_main, login):
    with site.plugin(MARK):
        done = cli_main("doctor", "--runtime", "process", "--site", site.url, env=login)
    site.take_debug_log()

    assert done.returncode == 1
    assert "starts at wp-content/mu-plugins/test-" in " ".join(done.stdout.split())


@pytest.mark.parametrize(
    ("answer", "named"),
    [
        (PROMPT, ("A password prompt", "Staging")),
        ((403, {}, b"<html><title>Just a moment</title>"), ("bot check", "Just a moment")),
        ((403, {}, b'{"message":"Forbidden"}'), ("firewall", "Forbidden")),
        ((503, {}, b"Back at noon"), ("maintenance mode", "Back at noon")),
        (
            (200, {}, b'<html><title>Soon</title><script>a={"b":1}</script>'),
            ("coming-soon", "Soon"),
        ),
    ],
)
def test_a_command_names_what_answers_in_the_sites_place(cli_main, login, answer, named):
    with http_server(lambda _: answer) as url:
        done = cli_main("surface", "--site", url, env=login)

    assert done.returncode == 1
    assert all(words in done.stderr for words in named), done.stderr


# Last, because no event loop can run while the browser is open.
@pytest.mark.parametrize(
    ("fault", "named"),
    [
        (MARK, ("\\xEF\\xBB\\xBF", "byte order mark", "wp-content/mu-plugins/test-")),
        (f"{UNBUFFERED} echo '<b>Notice</b>';", ("“<b>Notice</b>”",)),
        (
            """if ( ! $_COOKIE || isset( $_SERVER['PHP_AUTH_PW'] ) ) {
                header( 'WWW-Authenticate: Basic realm="Staging"', true, 401 );
                exit( '<title>Authorization Required</title>' );
            }""",
            ("A password prompt in front of the site", "Staging", "exempt the REST API"),
        ),
    ],
    ids=["mark", "notice", "prompt"],
)
def test_the_connection_test_names_it(site, tab, fault, named):
    page = tab("admin")
    page.goto(screen("agents"))
    with site.plugin(fault):
        page.get_by_role("button", name="Test the connection").click()
        for words in named:
            expect(page.locator("#selu-bridge-findings .notice-error")).to_contain_text(words)
    site.take_debug_log()

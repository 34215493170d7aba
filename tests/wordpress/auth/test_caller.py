"""Which calls share a session, and what the ledger says about their caller."""

import hashlib

import pytest

# Logs the customer in by any token, in one of the places where plugins expect one.
TOKEN_LOGIN = """add_filter( 'determine_current_user', function ( $user ) {
    $token = $_SERVER['HTTP_AUTHORIZATION'] ?? $_SERVER['HTTP_X_API_KEY'] ?? $_GET['access_token'] ?? $_COOKIE['shop_login'] ?? '';
    return str_contains( $token, 'token-' ) ? get_user_by( 'login', 'customer' )->ID : $user;
}, 30 );
add_filter( 'rest_authentication_errors', fn ( $error ) => is_user_logged_in() ? true : $error );"""
# Keeps WordPress from looking at the login cookie, as a plugin that accepts the token first does.
BEFORE_THE_COOKIE = """remove_filter( 'determine_current_user', 'wp_validate_auth_cookie' );
add_filter( 'determine_current_user', fn () => get_user_by( 'login', 'customer' )->ID, 15 );"""
PLACES = {
    "bearer": lambda token: {"headers": {"Authorization": f"Bearer {token}"}},
    "header": lambda token: {"headers": {"X-API-Key": token}},
    "query": lambda token: {"params": {"access_token": token}},
    "cookie": lambda token: {"headers": {"Cookie": f"shop_login={token}"}},
}
ON_THE_COMMAND_LINE = """wp_set_current_user( get_user_by( 'login', 'customer' )->ID );
return wp_get_ability( 'probe/about' )->execute()['result'];"""
LAST_ROW = (
    "return $GLOBALS['wpdb']->get_row( 'SELECT * FROM wp_selu_bridge_calls ORDER BY id DESC' );"
)


def about(site, headers=None, **options):
    response = site.ours(None, "POST", "/tools/probe__about", {}, headers=headers, **options)
    assert response.status_code == 200, response.text
    return response.json()["result"]


@pytest.mark.parametrize("place", PLACES)
def test_two_logins_through_another_plugin_share_no_container(site, place):
    site.release("probe/about")
    with site.plugin(TOKEN_LOGIN):
        first, second, again = (about(site, **PLACES[place](f"token-{n}")) for n in (1, 2, 1))

    assert first["session"] == again["session"] != second["session"]
    assert first["instance"] == again["instance"] != second["instance"]
    assert {call["credential"] for call in site.calls()} == {"other"}


def test_headers_that_change_with_each_request_keep_the_session(site):
    site.release("probe/about")
    changing = ("X-Request-Id", "Idempotency-Key", "Mcp-Session-Id", "User-Agent")
    with site.plugin(TOKEN_LOGIN):
        sessions = {
            about(site, {"X-API-Key": "token-1"} | dict.fromkeys(changing, value))["session"]
            for value in ("one", "two")
        }

    assert len(sessions) == 1


@pytest.mark.parametrize("place", ["bearer", "header", "query"])
def test_a_cookie_or_parameter_beside_the_token_keeps_the_session(site, place):
    site.release("probe/about")
    token, sessions = PLACES[place]("token-1"), set()
    with site.plugin(TOKEN_LOGIN):
        for value in ("one", "two"):
            headers = token.get("headers", {}) | {"Cookie": f"statistics_session={value}"}
            params = token.get("params", {}) | {"author": value, "keyword": value}
            sessions.add(about(site, headers, params=params)["session"])

    assert len(sessions) == 1


@pytest.mark.usefixtures("adapter")
def test_a_token_login_over_mcp_needs_no_nonce_beside_a_login_cookie(site):
    cookies = "; ".join(f"{c.name}={c.value}" for c in site.logged_in("customer").cookies.jar)
    headers = {"Cookie": cookies}
    client = {"protocolVersion": "2025-06-18", "clientInfo": {"name": "test", "version": "1"}}
    message = {"jsonrpc": "2.0", "id": 1, "method": "initialize", "params": client}
    with site.plugin(BEFORE_THE_COOKIE):
        response = site.rest(None, "POST", "/mcp/selu-bridge", message, headers=headers)

    assert response.status_code == 200, response.text


def test_approval_sees_the_roles_that_another_plugin_gives_the_current_user(site):
    site.release("probe/echo", confirm="staff")
    waiting = site.call("customer", "probe__echo").json()["pending"]["id"]
    approve = """add_action( 'set_current_user', fn () => wp_get_current_user()->roles = [] );
    SeluBridge\\Approvals\\Decision::apply( SeluBridge\\Ledger\\Ledger::find( $values['id'] ), 'approve' );"""
    site.php(approve, "admin", id=waiting)

    assert site.calls()[-1]["state"] == "failed"


def test_each_kind_of_login_has_a_session_of_its_own(site):
    site.release("probe/about")
    browser = site.logged_in("customer")
    with site.plugin(TOKEN_LOGIN):
        answers = [about(site, {"X-API-Key": "token-1"})]
    answers += [
        site.result("customer", "probe__about"),
        browser.post("/wp-json/selu-bridge/v1/tools/probe__about").json()["result"],
        site.cli(ON_THE_COMMAND_LINE),
    ]

    assert len({answer["session"] for answer in answers}) == 4
    callers = [(call["credential"].split(":")[0], call["route"]) for call in site.calls()]
    assert callers == [
        ("other", "tool-route"),
        ("password", "tool-route"),
        ("cookie", "tool-route"),
        ("none", "php"),
    ]


def test_the_session_of_an_application_password_is_that_of_earlier_releases(site):
    """Workspaces are stored under it."""
    site.release("probe/about")
    site.result("customer", "probe__about")
    row = site.php(LAST_ROW)

    key = f"{row['user_id']}:{row['credential'].removeprefix('password:')}"
    assert row["session"] == hashlib.sha256(key.encode()).hexdigest()[:32]


@pytest.mark.parametrize(
    ("credential", "state"),
    [("other", "done"), ("none", "done"), ("password:gone", "failed"), ("unknown:1", "failed")],
)
def test_approval_asks_the_kind_of_credential_whether_it_is_revoked(site, credential, state):
    site.release("probe/echo", confirm="caller")
    waiting = site.call("customer", "probe__echo").json()["pending"]["id"]
    approve = """$entry = SeluBridge\\Ledger\\Ledger::find( $values['id'] );
    $entry->credential = $values['credential'];
    SeluBridge\\Approvals\\Decision::apply( $entry, 'approve' );"""
    site.php(approve, "customer", id=waiting, credential=credential)

    assert site.calls()[-1]["state"] == state

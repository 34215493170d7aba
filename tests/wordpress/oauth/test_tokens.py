"""Codes and tokens: what they open, and when they stop working."""

import pytest

from support import at_once, eventually
from support.oauth import bearer, later
from support.screens import MARKUP, screen

DUMP = "return array_map( fn ( $t ) => $GLOBALS['wpdb']->get_results( \"SELECT * FROM wp_$t\" ), [ 'selu_bridge_records', 'selu_bridge_connections', 'selu_bridge_calls', 'usermeta' ] );"
DAY = 86_400


def error(response):
    return response.status_code, response.json()["error"]


def test_a_token_calls_tools_and_the_ledger_names_its_agent(site, oauth):
    site.release("probe/echo")
    oauth.register(client_name=f"={MARKUP} 🚲")
    code = oauth.code("customer")
    answer = oauth.exchange(code)
    tokens = answer.json()

    assert answer.headers["Cache-Control"] == "no-store"
    assert (tokens["token_type"], tokens["expires_in"]) == ("Bearer", 3600)
    assert oauth.call(tokens, "probe__echo", {"a": 1}).json()["result"] == {"a": 1}
    assert [call["agent"] for call in site.calls()] == [f"={MARKUP} 🚲 (agent.example)"]
    browser = site.logged_in("admin")
    assert "=&lt;img src=x" in browser.get(screen("activity")).text
    assert "'=<img src=x" in browser.get(screen("activity", export="csv")).text
    stored = str(site.php(DUMP))
    for secret in (code, tokens["access_token"], tokens["refresh_token"]):
        assert secret[8:40] not in stored
        assert secret[-32:] not in stored


def test_a_code_needs_its_verifier_client_address_and_resource(site, oauth):
    other = oauth.register().json()["client_id"]
    oauth.register()
    code = oauth.code("customer")
    for change, expected in [
        ({"code_verifier": "a" * 43}, "invalid_grant"),
        ({"code_verifier": None}, "invalid_request"),
        ({"client_id": other}, "invalid_grant"),
        ({"client_id": "unknown"}, "invalid_client"),
        ({"redirect_uri": "https://agent.example/other"}, "invalid_grant"),
        ({"resource": "https://other.example/mcp"}, "invalid_target"),
    ]:
        assert error(oauth.exchange(code, **change)) == (400, expected), change
    assert error(oauth.post("token", grant_type="password")) == (400, "unsupported_grant_type")
    unknown = {"grant_type": "refresh_token", "client_id": "unknown"}
    assert (
        oauth.http.post(f"{oauth.issuer}/token", data=unknown, auth=("a", "b")).status_code == 401
    )
    with later(site, 301):
        assert error(oauth.exchange(code)) == (400, "invalid_grant")

    tokens = oauth.exchange(code).json()
    oauth.exchange(code, code_verifier="a" * 43)
    assert oauth.works(tokens)
    assert error(oauth.exchange(code)) == (400, "invalid_grant")
    assert not oauth.works(tokens)


def test_a_code_works_once_under_parallel_requests(oauth):
    code = oauth.code("customer")

    assert sorted(at_once(8, lambda _: oauth.exchange(code).status_code)) == [200] + [400] * 7


def test_a_refresh_token_rotates_with_two_minutes_of_grace(site, oauth):
    first = oauth.connect("customer")
    parallel = at_once(6, lambda _: oauth.refresh(first).json())
    [second] = {tokens["refresh_token"] for tokens in parallel}
    assert second != first["refresh_token"]
    assert all(map(oauth.works, parallel))

    third = oauth.refresh(parallel[0], client_id=None).json()
    with later(site, 80):
        assert oauth.refresh(first).json()["refresh_token"] == third["refresh_token"]
    with later(site, 121):
        assert error(oauth.refresh(first)) == (400, "invalid_grant")
        assert error(oauth.refresh(third)) == (400, "invalid_grant")
        assert not oauth.works(third)


def test_an_access_token_lasts_an_hour_and_a_connection_90_idle_days(site, oauth):
    tokens = oauth.connect("customer")
    with later(site, 3601):
        assert not oauth.works(tokens)
    for days in (89, 178):
        with later(site, days * DAY):
            tokens = oauth.refresh(tokens).json()
            assert oauth.works(tokens)
    with later(site, 269 * DAY):
        assert error(oauth.refresh(tokens)) == (400, "invalid_grant")


def test_no_token_serves_as_another_kind_or_for_another_client(oauth):
    tokens, own = oauth.connect("customer"), oauth.client_id
    oauth.register()

    assert not oauth.works({"access_token": tokens["refresh_token"]})
    assert oauth.refresh({"refresh_token": tokens["access_token"]}, client_id=own).is_error
    assert error(oauth.refresh(tokens)) == (400, "invalid_grant")
    assert oauth.post("revoke", token=tokens["access_token"]).is_error
    assert oauth.works(tokens)


@pytest.mark.parametrize("kind", ["access_token", "refresh_token"])
def test_revoking_ends_the_connection_and_its_waiting_call(site, oauth, kind):
    site.release("probe/echo", confirm="caller")
    tokens, kept = oauth.connect("customer"), oauth.connect("customer")
    assert "pending" in oauth.call(tokens, "probe__echo").json()

    for _ in range(2):
        assert oauth.post("revoke", token=tokens[kind]).status_code == 200
    assert (oauth.works(tokens), oauth.works(kept)) == (False, True)
    assert error(oauth.refresh(tokens)) == (400, "invalid_grant")
    assert eventually(lambda: site.calls()[0]["state"] != "waiting")
    assert site.calls()[0]["ran"] == "no"


def test_an_administrators_token_opens_the_tools_and_nothing_else(site, oauth):
    site.release("probe/echo", confirm="caller")
    tokens = oauth.connect("admin")
    approval = oauth.call(tokens, "probe__echo").json()["pending"]["url"]
    ask = lambda method, path, **more: oauth.http.request(
        method, site.url + path, headers=bearer(tokens), **more
    )

    for method, route in [
        ("GET", "/wp/v2/users/me"),
        ("POST", "/wp/v2/users/1/application-passwords?name=a"),
        ("POST", "/selu-bridge/v1/agent-passwords"),
        ("GET", "/selu-bridge/v1/settings"),
        ("GET", "/wp-abilities/v1/abilities"),
        ("GET", "/selu-bridge/v1/tools?rest_route=/wp/v2/users/me"),
    ]:
        assert ask(method, f"/wp-json{route}").status_code == 401, route
    batch = {"requests": [{"path": "/wp/v2/posts", "body": {"title": "a"}}]}
    assert ask("POST", "/wp-json/batch/v1", json=batch).json()["responses"][0]["status"] == 401
    assert ask("GET", "/wp-admin/?rest_route=/selu-bridge/v1/tools").is_redirect
    assert ask("POST", approval.removeprefix(site.url), data={"decision": "approve"}).is_redirect
    assert [call["state"] for call in site.calls()] == ["waiting"]


def test_roles_are_read_at_each_call_and_a_session_outlasts_its_token(site, oauth):
    site.release("probe/about")
    change = "( new WP_User( username_exists( 'customer' ) ) )->set_role( $values['role'] );"
    tokens, another = oauth.connect("customer"), oauth.connect("customer")
    session = lambda of: oauth.call(of, "probe__about").json()["result"]["session"]

    assert session(tokens) == session(oauth.refresh(tokens).json()) != session(another)
    site.php(change, role="subscriber")
    refused = oauth.call(tokens, "probe__about")
    site.php(change, role="customer")
    assert refused.status_code == 403


def test_another_plugins_bearer_tokens_are_left_to_it(site, oauth):
    other = """
        $sent = fn () => $_SERVER['HTTP_AUTHORIZATION'] ?? '';
        add_filter( 'determine_current_user', fn ( $user ) => 'Bearer theirs' === $sent() ? 1 : $user );
        add_filter( 'rest_authentication_errors', fn ( $r ) => '' === $sent() ? $r : ( 'Bearer theirs' === $sent() ?: new WP_Error( 'jwt', 'Bad.', [ 'status' => 403 ] ) ) );
    """
    ours, theirs = oauth.connect("customer"), {"access_token": "theirs"}
    with site.plugin(other):
        assert site.rest(None, "GET", "/wp/v2/users/me", headers=bearer(theirs)).json()["id"] == 1
        assert (oauth.works(theirs), oauth.works(ours)) == (True, True)


def test_switching_off_pauses_every_connection(site, oauth):
    tokens = oauth.connect("customer")
    site.admin("POST", "/settings", {"sign_in": False})
    assert not oauth.works(tokens)
    assert oauth.refresh(tokens).is_error

    site.admin("POST", "/settings", {"sign_in": True})
    assert oauth.works(tokens)


@pytest.mark.slow
def test_a_users_21st_connection_ends_the_one_that_was_unused_longest(site, oauth):
    oldest = oauth.connect("customer")
    with later(site, 10):
        newer = [oauth.connect("customer") for _ in range(20)]

    assert (oauth.works(oldest), all(map(oauth.works, newer))) == (False, True)


@pytest.mark.slow
def test_using_up_the_refresh_limit_does_not_hide_a_stolen_token(site, oauth):
    own = stolen = oauth.connect("customer")
    for _ in range(200):
        stolen = oauth.refresh(stolen).json()
    assert oauth.refresh(stolen).status_code == 429

    with later(site, 121):
        assert error(oauth.refresh(own)) == (400, "invalid_grant")
        assert not oauth.works(stolen)


def test_a_database_fault_is_no_invalid_token(site, oauth):
    tokens = oauth.connect("customer")
    broken = "$GLOBALS['wpdb']->suppress_errors(); add_filter( 'query', fn ( $q ) => str_replace( 'selu_bridge_records', 'gone', $q ) );"
    with site.plugin(broken):
        assert oauth.call(tokens, "probe__echo").status_code == 500
        assert error(oauth.refresh(tokens)) == (500, "server_error")

    assert oauth.refresh(tokens).is_success

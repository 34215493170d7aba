"""Signing in, and getting an account, with a mailed code."""

import re
import secrets

import pytest

from support import at_once
from support.oauth import Visitor, later, returned
from support.screens import MARKUP

pytestmark = pytest.mark.usefixtures("oauth")

REST_NONCE = "wp-admin/admin-ajax.php?action=rest-nonce"
ACCOUNTS = "return array_map( fn ( $u ) => [ 'login' => $u->user_login, 'name' => $u->display_name, 'roles' => $u->roles ], get_users( [ 'search' => $values['email'], 'search_columns' => [ 'user_email' ] ] ) );"
ADD = """
    $user = new WP_User( wp_insert_user( [ 'user_login' => uniqid( 'u' ), 'user_email' => $values['email'], 'user_pass' => 'x', 'role' => $values['role'] ] ) );
    array_map( $user->add_cap( ... ), $values['more'] );
    return $user->ID;
"""


@pytest.fixture(autouse=True)
def _no_accounts_left(site):
    yield
    site.php(
        "require_once ABSPATH . 'wp-admin/includes/user.php';"
        "array_map( 'wp_delete_user', get_users( [ 'search' => '*@mail.example', 'fields' => 'ID' ] ) );"
    )


@pytest.fixture
def visitor(site):
    with Visitor(site) as browser:
        yield browser


def address():
    return f"{secrets.token_hex(4)}@mail.example"


def add_user(site, role, *more):
    site.php(ADD, email=(email := address()), role=role, more=more)
    return email


def wrong(code):
    return f"{(int(code) + 1) % 1_000_000:06}"


def test_a_new_customer_gets_one_account_however_they_type(site, visitor):
    email = f"o'neil-{address()}"
    page, code = visitor.ask_for_code(f"\u00a0{email.upper()} ", "  Jörg   O'Neil ")
    assert site.php(ACCOUNTS, email=email) == []

    visitor.submit(page, code=f" {code[:3]} {code[3:]}\n")
    with Visitor(site) as again:
        again.sign_in(email, "Another name")
        assert (visitor.is_signed_in(), again.is_signed_in()) == (True, True)
    [account] = site.php(ACCOUNTS, email=email)
    assert (account["name"], account["roles"]) == ("Jörg O'Neil", ["customer"])
    assert re.fullmatch(r"jorgoneil\d+", account["login"])


def test_bad_input_is_named_and_what_was_typed_stays_text(site, visitor):
    for email, name, cause in [
        ("anna", MARKUP, "not an email address"),
        ("a@mail.example\nBcc: b@mail.example", "", "not an email address"),
        ("a\n@mail.example", "", "not an email address"),
        (address(), "a" * 81, "at most 80 characters"),
    ]:
        page, code = visitor.ask_for_code(email, name)
        assert (page.status_code, cause in page.text, code) == (400, True, None)
        assert "<img" not in page.text
        assert f'value="{email}"' in page.text
    with site.plugin("add_filter( 'pre_wp_mail', '__return_false', 99 );"):
        assert "could not send the email" in visitor.ask_for_code(address())[0].text


def test_a_code_works_once_for_ten_minutes_in_the_browser_that_asked(site, visitor):
    page, code = visitor.ask_for_code(address())
    with Visitor(site) as other, Visitor(site, cookies=visitor.http.cookies) as copy:
        assert "needs a cookie" in other.submit(page, code=code).text
        with later(site, 601):
            assert "no longer works" in visitor.submit(page, code=code).text
        visitor.submit(page, code=code)
        assert "no longer works" in copy.submit(page, code=code).text
        assert [one.is_signed_in() for one in (visitor, other, copy)] == [True, False, False]


def test_a_code_allows_five_guesses_also_in_parallel(visitor):
    page, code = visitor.ask_for_code(address())
    assert "not the whole code" in visitor.submit(page, code="123").text
    answers = at_once(9, lambda _: visitor.submit(page, code=wrong(code)).text)

    assert sum(bool(re.search("That code (is|was) wrong", text)) for text in answers) == 5
    assert "no longer works" in visitor.submit(page, code=code).text
    assert not visitor.is_signed_in()


def test_two_browsers_at_once_make_one_account(site, visitor):
    email = address()
    with Visitor(site) as other:
        asked = [(one, *one.ask_for_code(email)) for one in (visitor, other)]
        at_once(2, lambda n: asked[n][0].submit(asked[n][1], code=asked[n][2]))
        assert (visitor.is_signed_in(), other.is_signed_in()) == (True, True)
    assert len(site.php(ACCOUNTS, email=email)) == 1


def test_no_answer_tells_who_has_an_account(site):
    site.admin("POST", "/settings", {"sign_up": False})
    seen, has_code = set(), []
    for email in ("customer@shop.example", "admin@shop.example", "nobody@shop.example"):
        with Visitor(site) as visitor:
            page, code = visitor.ask_for_code(email)
            answers = [page, visitor.submit(page, code=wrong(code or 0))]
            seen.add(str([(a.status_code, a.text.replace(email, ""), *a.headers) for a in answers]))
            has_code.append(bool(code))

    assert (len(seen), has_code) == (1, [True, False, False])


def test_sending_is_limited_by_address_and_by_sender(site, visitor):
    email = address()
    status = lambda to: visitor.ask_for_code(to)[0].status_code

    assert [status(email) for _ in range(5)] + [status(email.replace("@", "+a@"))] == [200] * 5 + [
        429
    ]
    assert [status(address()) for _ in range(16)] == [200] * 15 + [429]
    with site.plugin("$_SERVER['REMOTE_ADDR'] = '203.0.113.9';"):
        assert (status(address()), status(email)) == (200, 429)
    with later(site, 3601):
        assert status(email) == 200


def test_no_code_opens_an_account_that_can_do_more_than_a_customer(site, visitor):
    site.release("probe/echo", roles=["subscriber"])
    for email in (
        add_user(site, "editor"),
        add_user(site, "contributor"),
        add_user(site, "customer", "selu_bridge_staff"),
        add_user(site, "customer", "upload_files"),
        "subscriber@shop.example",
    ):
        visitor.submit(visitor.open("wp-login.php?action=selu_bridge_sign_in"), email=email)
        [mail] = site.take_mail()
        assert "Log in with a password" in mail["message"], email


def test_a_permission_that_a_plugin_gives_at_run_time_counts(site, visitor):
    editor = (
        "add_filter( 'user_has_cap', fn ( $held ) => $held + [ 'edit_others_posts' => true ] );"
    )
    with site.plugin(editor):
        assert visitor.ask_for_code("customer@shop.example")[1] is None
        assert "cannot sign in with a code" in visitor.sign_in(address()).text
    assert not visitor.is_signed_in()


def test_a_code_leaves_a_customers_password_and_agents_alone(site, oauth, visitor):
    tokens = oauth.connect("customer")
    visitor.sign_in("customer@shop.example")

    assert oauth.works(tokens)
    assert site.ours("customer", "GET", "/tools").is_success
    assert site.logged_in("customer").get("/wp-json/wp/v2/users/me").is_success


def test_whoever_gave_their_account_anothers_address_loses_it(site, oauth, visitor):
    taken = address()
    with Visitor(site) as stranger:
        consent = stranger.sign_in(address(), at=oauth.authorize_url())
        tokens = oauth.exchange(returned(stranger.submit(consent, decision="allow"))["code"]).json()
        stranger.http.headers["X-WP-Nonce"] = stranger.open(REST_NONCE).text
        own = "wp-json/wp/v2/users/me"
        password = stranger.http.post(f"{own}/application-passwords", json={"name": "a"}).json()
        stranger.http.post(own, json={"email": taken}).raise_for_status()
        site.php("wp_set_password( 'own', email_exists( $values['email'] ) );", email=taken)
        stranger.http.post("wp-login.php", data={"log": taken, "pwd": "own"})
        stranger.http.headers["X-WP-Nonce"] = stranger.open(REST_NONCE).text
        ways_in = lambda: [
            oauth.works(tokens),
            stranger.http.get(own).is_success,
            site.get(own, auth=(taken, password["password"])).is_success,
            site.php(
                "return wp_authenticate( $values['to'], 'own' ) instanceof WP_User;", to=taken
            ),
        ]
        assert ways_in() == [True] * 4
        site.take_mail()

        visitor.sign_in(taken)
        assert (visitor.is_signed_in(), ways_in()) == (True, [False] * 4)
    assert "had another email address before" in site.take_mail()[0]["message"]


def test_a_change_of_address_counts_while_sign_in_is_off_and_after_an_erasure(site, visitor):
    change = """
        $id = wp_update_user( [ 'ID' => email_exists( $values['old'] ), 'user_email' => $values['new'] ] );
        update_user_meta( $id, '_new_email', [ 'hash' => 'a', 'newemail' => $values['old'] ] );
        apply_filters( 'wp_privacy_personal_data_erasers', [] )['selu-bridge']['callback']( $values['new'] );
    """
    left = "return [ wp_authenticate( $values['new'], 'x' ) instanceof WP_User, metadata_exists( 'user', email_exists( $values['new'] ), '_new_email' ) ];"
    site.admin("POST", "/settings", {"sign_in": False})
    site.php(change, old=add_user(site, "customer"), new=(new := address()))
    site.admin("POST", "/settings", {"sign_in": True})
    assert site.php(left, new=new) == [True, True]

    visitor.sign_in(new)
    assert site.php(left, new=new) == [False, False]


def test_codes_get_longer_when_the_site_has_sent_many(site, visitor):
    site.php(
        "for ( $n = 0; $n < 99; ++$n ) { SeluBridge\\Support\\Throttle::count( [ 'short code' => [ 100, 60 ] ] ); }"
    )
    asked = [visitor.ask_for_code(address()) for _ in range(2)]
    visitor.submit(asked[1][0], code=asked[1][1])

    assert ([len(code) for _, code in asked], visitor.is_signed_in()) == ([6, 9], True)


def test_an_account_that_is_promoted_or_blocked_meanwhile_stays_closed(site, visitor):
    email = add_user(site, "customer")
    blocked = "add_filter( 'wp_authenticate_user', fn () => new WP_Error( 'no', '<b>Blocked</b> here.' ) );"
    with site.plugin(blocked):
        assert "Blocked here." in visitor.sign_in(email).text
    page, code = visitor.ask_for_code(email)
    site.php("get_user_by( 'email', $values['email'] )->add_role( 'editor' );", email=email)

    assert "cannot sign in with a code" in visitor.submit(page, code=code).text
    assert not visitor.is_signed_in()


def test_the_owner_chooses_a_role_without_privileges(site, visitor):
    for role in ("administrator", "contributor", "unknown"):
        refused = site.ours("admin", "POST", "/settings", {"sign_up_role": role})
        assert (refused.status_code, "no privileges" in refused.text) == (400, True)
    site.admin("POST", "/settings", {"sign_up_role": "subscriber"})

    promoted = "add_action( 'wp_roles_init', fn ( $all ) => $all->role_objects['subscriber']->capabilities['edit_posts'] = true );"
    with site.plugin(promoted):
        assert visitor.ask_for_code(address())[1] is None
        assert "New customers get no account" in str(site.admin("GET", "/health"))
    visitor.sign_in(email := address())
    assert site.php(ACCOUNTS, email=email)[0]["roles"] == ["subscriber"]


def test_a_returning_customer_signs_in_on_an_approval_page(site, oauth, visitor):
    site.release("probe/echo", confirm="caller")
    answer = {"room": 7, "summary": "Room <7> is yours"}
    pending = oauth.call(oauth.connect("customer"), "probe__echo", answer).json()["pending"]
    page = visitor.sign_in("customer@shop.example", at=pending["url"])

    assert "Agent: Test agent (agent.example)" in page.text
    done = visitor.submit(page, decision="approve").text
    assert re.search(r"Approved and done.*&lt;7&gt; is yours</p><details>.*<dt>Room</dt>", done)


def test_another_website_can_neither_send_the_form_nor_be_its_destination(site, visitor):
    at = "wp-login.php?action=selu_bridge_sign_in&redirect_to=https://other.example/"
    form = {"task": "send", "email": address()}
    sent = visitor.http.post(at, data=form, headers={"Sec-Fetch-Site": "cross-site"})

    assert (sent.status_code, site.take_mail()) == (403, [])
    assert "Your connected agents" in visitor.sign_in(address(), at=at).text


def test_privacy_export_and_erasure_cover_connections_and_codes(site, oauth, visitor):
    use = "return apply_filters( 'wp_privacy_personal_data_' . $values['hook'], [] )['selu-bridge']['callback']( 'customer@shop.example', 1 );"
    own, others = oauth.connect("customer"), oauth.connect("other_customer")
    unused_code = oauth.code("customer")
    page, code = visitor.ask_for_code("customer@shop.example", "<Anna>")
    agent, request = (item["data"] for item in site.php(use, hook="exporters")["data"])

    assert {"name": "agent", "value": "Test agent (agent.example)"} in agent
    assert {"name": "name", "value": "&lt;Anna&gt;"} in request
    assert site.php(use, hook="erasers")["items_removed"]
    assert site.php(use, hook="exporters")["data"] == []
    assert (oauth.works(own), oauth.works(others)) == (False, True)
    assert oauth.exchange(unused_code).is_error
    assert "no longer works" in visitor.submit(page, code=code).text

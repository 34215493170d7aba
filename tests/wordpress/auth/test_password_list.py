"""A user's passwords, when several requests change them at once."""

import secrets

import pytest

from support import at_once

OTHER_REQUEST = """
$path = '/wp/v2/users/' . $values['id'] . '/application-passwords';
$send = function ( $method, $route ) use ( $values ) {
    $curl = curl_init( rest_url( $route ) );
    curl_setopt_array( $curl, [ CURLOPT_CUSTOMREQUEST => $method, CURLOPT_USERPWD => $values['login'], CURLOPT_RETURNTRANSFER => true,
        CURLOPT_POSTFIELDS => json_encode( [ 'login' => get_userdata( $values['id'] )->user_login, 'name' => 'Meanwhile' ] ),
        CURLOPT_HTTPHEADER => [ 'Content-Type: application/json' ], CURLOPT_PROXY => '' ] );
    return json_decode( curl_exec( $curl ), true );
};
[ $first, $second ] = array_column( WP_Application_Passwords::get_user_application_passwords( $values['id'] ), 'uuid' );
"""


@pytest.fixture
def user(site):
    """A new user with two agent passwords."""
    login = site.add_agent_user(f"agent-{secrets.token_hex(4)}", "customer")
    return login, [site.users[login].app_password, issue(site, login)]


def issue(site, login):
    return site.admin("POST", "/agent-passwords", {"login": login})["password"]


def work(site, login, passwords):
    route = "/wp-json/selu-bridge/v1/tools"
    return [site.get(route, auth=(login, password)).is_success for password in passwords]


def having_read_the_list(site, login, code):
    """Runs PHP that has read the user's passwords. Its `$send` makes a request as the administrator."""
    return site.php(
        OTHER_REQUEST + code,
        id=site.php("return username_exists( $values['login'] );", login=login),
        login=f"admin:{site.users['admin'].app_password}",
    )


def test_eight_that_are_made_at_once_all_work(site, user):
    login, earlier = user
    passwords = at_once(8, lambda _: issue(site, login))

    assert work(site, login, earlier + passwords) == [True] * 10


@pytest.mark.parametrize("used", ["$first", "$second"])
def test_noting_a_use_brings_no_revoked_one_back(site, user, used):
    code = f"""$send( 'DELETE', "$path/$first" );
    return WP_Application_Passwords::record_application_password_usage( $values['id'], {used} );"""

    assert having_read_the_list(site, user[0], code) is True
    assert work(site, *user) == [False, True]


def test_revoking_one_keeps_another_that_was_made_meanwhile(site, user):
    login, passwords = user
    code = """$made = $send( 'POST', '/selu-bridge/v1/agent-passwords' );
    WP_Application_Passwords::delete_application_password( $values['id'], $first );
    return $made['password'];"""
    made = having_read_the_list(site, login, code)

    assert work(site, login, [*passwords, made]) == [False, True, True]


def test_a_new_name_and_a_use_at_once_both_count(site, user):
    code = """$send( 'POST', "$path/$first" );
    WP_Application_Passwords::record_application_password_usage( $values['id'], $first );
    return $send( 'GET', "$path/$first" );"""
    record = having_read_the_list(site, user[0], code)

    assert (record["name"], record["last_ip"]) == ("Meanwhile", "127.0.0.1")


def test_a_revocation_is_seen_in_the_hook_that_announces_it(site, user):
    code = r"""
    $revoked = fn ( $uuid ) => ( new SeluBridge\Auth\Caller( get_userdata( $values['id'] ), "agent:$uuid", '', SeluBridge\Auth\Channel::Php, true ) )->is_revoked();
    add_action( 'wp_delete_application_password', function () use ( &$seen, $revoked, $first, $second ) { $seen = [ $revoked( $first ), $revoked( $second ) ]; } );
    WP_Application_Passwords::delete_application_password( $values['id'], $first );
    return $seen;"""

    assert having_read_the_list(site, user[0], code) == [True, False]


def test_a_new_user_with_a_deleted_ones_id_inherits_nothing(site, user):
    """The deleted user's last request notes its password's use after the deletion."""
    login, passwords = user
    code = r"""
    $credentials = new SeluBridge\Credentials\Credentials( 'an-installation', [ [ 'name' => 'KEY', 'scope' => 'user' ] ], $values['id'] );
    $credentials->change( [ 'KEY' => 'a secret' ] );
    $send( 'DELETE', '/wp/v2/users/' . $values['id'] . '?force=true&reassign=false' );
    WP_Application_Passwords::record_application_password_usage( $values['id'], $first );
    $GLOBALS['wpdb']->insert( 'wp_users', [ 'ID' => $values['id'], 'user_login' => "heir-$first", 'user_nicename' => "heir-$first" ] );
    SeluBridge\Support\UserMeta::forget( $values['id'] );
    return [ "heir-$first", $credentials->status( 'KEY' ), SeluBridge\Auth\AgentAccounts::is_agent_only( $values['id'] ) ];"""
    heir, credential, is_agent = having_read_the_list(site, login, code)

    assert (credential, is_agent, work(site, heir, passwords)) == ("unset", False, [False, False])

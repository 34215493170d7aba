"""What a later release has stored is neither used nor overwritten, nor what could not be read."""

import pytest

from support.capabilities import write_probe
from support.screens import screen

OPTIONS = """
return $GLOBALS['wpdb']->get_results( "SELECT option_name, option_value FROM wp_options WHERE option_name LIKE 'selu_bridge_%' ORDER BY 1" );
"""
LATER = "update_option( $values['name'], [ 'format' => 4, 'data' => 'of another kind' ], false );"
CREDENTIALS = """
return $GLOBALS['wpdb']->get_col( "SELECT meta_value FROM wp_usermeta WHERE meta_key LIKE '%selu_bridge_credential%' AND meta_value LIKE 'v2:%'" );
"""
SEALED_LATER = """
$GLOBALS['wpdb']->query( "UPDATE wp_usermeta SET meta_value = 'v2:later' WHERE meta_key LIKE '%selu_bridge_credential%'" );
wp_cache_flush();
"""


@pytest.fixture
def store_later(site):
    yield lambda name: site.php(LATER, name=f"selu_bridge_{name}")
    if "of another kind" in str(site.php("return get_option( 'selu_bridge_site' );")):
        site.become_a_new_site()


@pytest.mark.parametrize(
    "name",
    ["catalog", "choices", "connection", "credentials", "definitions", "preferences", "site"],
)
def test_no_option_is_overwritten(site, store_later, name):
    store_later(name)
    before = site.php(OPTIONS)
    for route, body in [("/sync", None), ("/abilities/probe/echo", {"exposure": "released"})]:
        answer = site.ours("admin", "POST", route, body)
        assert (answer.status_code, "A newer version" in answer.text) == (409, True), route

    assert site.php(OPTIONS) == before


def test_no_tool_runs_by_default_rules_and_no_call_is_deleted_by_them(site, store_later):
    site.release("probe/echo")
    site.result("customer", "probe__echo")
    site.age_calls(days=100)
    store_later("preferences")
    site.php("do_action( 'selu_bridge_upkeep' );")

    assert (
        site.php("return $GLOBALS['wpdb']->get_var( 'SELECT COUNT(*) FROM wp_selu_bridge_calls' );")
        == "1"
    )
    assert site.call("customer", "probe__echo").is_client_error
    assert "A newer version" in site.logged_in("admin").get(screen("settings")).text


def test_a_users_credential_is_not_overwritten(site, serve, tmp_path):
    write_probe(tmp_path, "mail", credentials=[{"name": "OWN", "scope": "user"}])
    serve("mail/about")
    save = lambda value: site.ours("customer", "POST", "/credentials/mail", {"OWN": value})
    save("a secret").raise_for_status()
    site.php(SEALED_LATER)
    try:
        assert "A newer version" in site.error("customer", "mail__about")["message"]
        assert [save("another").status_code, save(None).status_code] == [409, 409]
        assert set(site.php(CREDENTIALS)) == {"v2:later"}
    finally:
        site.php(
            "foreach ( get_users() as $user ) { SeluBridge\\Credentials\\Credentials::erase( $user->ID ); }"
        )


def test_an_option_that_could_not_be_read_is_not_taken_for_empty(site):
    site.admin("POST", "/settings", {"retention_days": 3650})
    code = r"""
    $GLOBALS['wpdb']->suppress_errors();
    add_filter( 'query', fn ( $sql ) => preg_match( '/^SELECT.*selu_bridge_preferences/', $sql ) ? 'SELECT broken' : $sql );
    return SeluBridge\Support\Failure::caught( fn () => SeluBridge\Configuration\Preferences::change( [ 'approval_minutes' => 5 ] ) );
    """

    assert site.php(code)["code"] == "selu_bridge_not_saved"
    assert site.admin("GET", "/settings")["retention_days"] == 3650

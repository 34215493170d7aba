"""Deactivating, uninstalling, and data from other versions of the plugin."""

import json

from support import FIXTURES
from support.capabilities import future_date
from support.screens import screen, send_form

ADMIN = "require_once ABSPATH . 'wp-admin/includes/plugin.php'; $plugin = 'selu-bridge/selu-bridge.php';"
TRACES = """
global $wpdb;
return [
    ...$wpdb->get_col( "SELECT option_name FROM wp_options WHERE option_name LIKE '%selu%' OR option_name = 'cron' AND option_value LIKE '%selu%'" ),
    ...$wpdb->get_col( "SELECT meta_key FROM wp_usermeta WHERE meta_key LIKE '%selu%' OR meta_value LIKE '%5e1b71d9%'" ),
    ...$wpdb->get_col( "SHOW TABLES LIKE '%selu%'" ),
];
"""
BOOKING = {"date": future_date("Fri"), "time": "09:00", "name": "Kept", "service": "repair"}


def test_deactivating_loses_nothing_and_uninstalling_leaves_only_the_capabilities_data(
    site, sidecar, oauth
):
    site.become_a_new_site()
    with oauth.browser(None) as customer:
        customer.sign_in("customer@shop.example")
    tokens = oauth.connect("customer")
    site.release("bike-workshop/book-appointment", "bike-workshop/list-appointments")
    site.result("customer", "bike-workshop__book_appointment", BOOKING)
    site.add_agent_user("leaving-agent", "customer")
    site_id = site.php("return SeluBridge\\Sidecar\\SiteIdentity::id();")
    before = site.admin("GET", "/abilities"), site.calls()

    site.cli(f"{ADMIN} deactivate_plugins( $plugin );")
    site.cli(f"{ADMIN} activate_plugin( $plugin );")
    assert (site.admin("GET", "/abilities"), site.calls()) == before
    assert oauth.works(tokens)

    site.cli(f"{ADMIN} deactivate_plugins( $plugin );")
    try:
        site.cli(f"{ADMIN} uninstall_plugin( $plugin );")
        assert site.cli(TRACES) == []
    finally:
        site.cli(f"{ADMIN} activate_plugin( $plugin );")
    site.reset(sidecar)
    send_form(site, "admin", screen("settings"), "site", site_id=site_id)
    site.release("bike-workshop/list-appointments")
    [kept] = site.result("admin", "bike-workshop__list_appointments")["appointments"]
    assert kept["name"] == "Kept"


def test_options_in_format_1_open_whole(site):
    """The file is what the first release stored. It is never written again."""
    stored = json.loads((FIXTURES / "stored/format-1.json").read_text())
    load = "foreach ( $values['options'] as $name => $value ) { update_option( $name, unserialize( $value ), false ); }"
    opened = "return SeluBridge\\Catalog\\Catalog::current()->capability( 'notes' )->site_credentials()->values();"
    with site.plugin(f"define( 'SELU_BRIDGE_ENCRYPTION_KEY', '{stored['key']}' );"):
        site.php(load, options=stored["options"])

        assert stored["ability"].items() <= site.ability("notes/echo").items()
        assert (
            stored["capability"].items()
            <= site.admin("GET", "/capabilities")["capabilities"][0].items()
        )
        assert stored["settings"].items() <= site.admin("GET", "/settings").items()
        assert (
            site.php("return wp_get_ability( 'notes/echo' )->get_input_schema()['type'];")
            == "object"
        )
        assert site.php(opened) == {"KEY": "a stored secret"}


def test_what_a_later_version_stored_is_neither_misread_nor_overwritten(site):
    later = {"format": 2, "data": {"something": "new"}}
    site.php("update_option( 'selu_bridge_choices', $values['later'] );", later=later)

    assert "A newer version" in site.logged_in("admin").get(screen()).text
    assert (
        site.ours("admin", "POST", "/abilities/probe/echo", {"exposure": "released"}).status_code
        == 409
    )
    assert site.php("return get_option( 'selu_bridge_choices' );") == later


def test_an_update_from_the_first_release_keeps_the_ledger_and_adds_its_indexes(site):
    site.release("probe/echo")
    site.result("customer", "probe__echo")
    before = site.calls()
    as_it_was = """
    $GLOBALS['wpdb']->query( 'ALTER TABLE wp_selu_bridge_calls DROP KEY ability, DROP KEY state_chart, ADD KEY state (state)' );
    SeluBridge\\Support\\Options::change( 'selu_bridge_site', fn ( $site ) => [ 'version' => '0.1.0' ] + $site );
    """
    site.php(as_it_was)

    assert site.calls() == before
    indexes = "return $GLOBALS['wpdb']->get_col( 'SHOW INDEX FROM wp_selu_bridge_calls', 2 );"
    assert {"ability", "state_chart"} <= set(site.php(indexes))

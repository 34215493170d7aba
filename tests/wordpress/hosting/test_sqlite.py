"""On SQLite the plugin refuses its activation, and does nothing if it is already active."""

import shutil

import pytest

from selu_bridge.demo import site as demo_site
from support.stacks.parts import placed
from support.stacks.site import StackSite

PLUGIN = "selu-bridge/selu-bridge.php"
REASON = "needs a MySQL or MariaDB database, and this site runs on SQLite"


def assert_idle(site):
    assert site.get("/").status_code == 200
    assert "selu-bridge/v1" not in site.get("/wp-json/").json()["namespaces"]
    assert REASON in site.logged_in("admin").get("/wp-admin/plugins.php").text


def test_the_drivers_name_is_enough(site):
    """Needs no real driver, so it runs everywhere."""
    driver = site.root / "wp-content/db.php"
    driver.write_text(
        "<?php class WP_SQLite_DB extends wpdb {}"
        " $wpdb = new WP_SQLite_DB( DB_USER, DB_PASSWORD, DB_NAME, DB_HOST );"
    )
    try:
        assert_idle(site)
    finally:
        driver.unlink()


@pytest.mark.slow
@pytest.mark.integration
def test_a_site_on_the_real_driver(tmp_path):
    driver = placed("sqlite-database-integration")
    with StackSite(tmp_path, {"sqlite-driver"}, with_adapter=False) as site:
        content = site.root / "wp-content"
        shutil.copytree(driver, content / "plugins" / driver.name)
        shutil.copy(driver / "db.copy", content / "db.php")
        site.run_php(demo_site._FILES / "install.php")
        move = f"wp_set_password( $values['password'], 1 ); update_option( 'active_plugins', [ '{PLUGIN}' ] );"
        site.php(move, password=site.users["admin"].password)
        assert_idle(site)

        admin = site.logged_in("admin")
        route = f"/wp-json/wp/v2/plugins/{PLUGIN.removesuffix('.php')}"
        admin.post(route, json={"status": "inactive"}).raise_for_status()
        assert REASON in admin.post(route, json={"status": "active"}).text
        assert admin.get(route).json()["status"] == "inactive"

        assert admin.delete(route).json()["deleted"]
        assert "selu" not in site.take_debug_log().lower().replace("/tmp/selu-", "")

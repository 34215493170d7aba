"""The plugin's zip, uploaded to a site that has never had it."""

import zipfile

from playwright.sync_api import expect

from support.screens import expect_notice, press

REMOVE = """
require_once ABSPATH . 'wp-admin/includes/admin.php';
deactivate_plugins( 'selu-bridge/selu-bridge.php' );
return true;
"""
DELETE = """
require_once ABSPATH . 'wp-admin/includes/admin.php';
return delete_plugins( [ 'selu-bridge/selu-bridge.php' ] );
"""


def test_it_is_uploaded_activated_and_connected(site, sidecar, tab, cli_main, tmp_path):
    archive = tmp_path / "selu-bridge.zip"
    assert cli_main("plugin-zip", "--output", archive).returncode == 0
    with zipfile.ZipFile(archive) as packed:
        top = {name.split("/")[1] for name in packed.namelist()}
    assert top == {
        "LICENSE",
        "assets",
        "autoload.php",
        "hooks.php",
        "languages",
        "readme.txt",
        "selu-bridge.php",
        "src",
        "uninstall.php",
    }
    assert [site.cli(REMOVE), site.cli(DELETE)] == [True, True]
    assert not (site.root / "wp-content/plugins/selu-bridge").exists()

    page = tab("admin")
    page.goto("/wp-admin/plugin-install.php?tab=upload")
    page.locator("#pluginzip").set_input_files(archive)
    press(page, "Install Now")
    page.get_by_role("link", name="Activate Plugin").click()
    page.get_by_role("link", name="Get started").click()
    page.get_by_role("link", name="Connect", exact=True).click()
    page.get_by_label("Pairing string").fill(
        cli_main("pair", "--state", sidecar.state.folder).stdout.strip()
    )
    press(page, "Connect")

    expect_notice(page, "Connected. The sidecar offers")
    expect(page.locator(".selu-bridge-checklist li").first).to_have_class("is-done")

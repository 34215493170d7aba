"""Installing, updating and removing in Chromium, from a registry and a server of the test's own."""

import secrets

import pytest
import yaml
from playwright.sync_api import expect

from support.inputs.packages import registry_routes, serving, sha256, tar_gz
from support.screens import MARKUP, expect_notice, press, screen, send_form

TOOL = {"name": "jot", "description": "Jots a note.", "input_schema": {}}


@pytest.fixture
def shop(site, start_sidecar, docker):
    """Serves an image and archives. The sidecar may reach it, and lets the site install."""
    routes = registry_routes("notes", "1", secrets.token_bytes(8))
    with serving(routes) as (host, _):

        def archive(**changes):
            manifest = {
                "id": "notes",
                "image": f"{host}/notes:1",
                "tools": [TOOL],
                "sharing": {"mode": "shared"},
                "network": {"mode": "allowlist", "hosts": ["notes.test"]},
                "bridge": {"label": MARKUP, "storage": True},
            }
            return tar_gz(("manifest.yaml", yaml.safe_dump(manifest | changes).encode()))

        def publish(content):
            routes["/notes.tar.gz"] = (200, {}, content)
            return f"http://{host}/notes.tar.gz"

        archive.publish, archive.host = publish, host
        site.reset(
            start_sidecar("docker", SELU_BRIDGE_ALLOW_INSTALL=1, SELU_BRIDGE_PRIVATE_HOST=host)
        )
        yield archive
    for image in docker.images(f"{host}/notes", quiet=True):
        docker.remove_image(image, force=True)


def upload(page, content):
    page.get_by_label("Archive").set_input_files(
        {"name": "notes.tar.gz", "mimeType": "application/gzip", "buffer": content}
    )
    press(page, "Review")


@pytest.mark.docker
@pytest.mark.slow
def test_a_package_is_reviewed_installed_updated_and_removed(site, shop, tab):
    page = tab("admin")
    page.goto(screen("packages"))
    upload(page, shop())
    expect(page.get_by_role("heading", name=MARKUP)).to_be_visible()
    expect(page.get_by_text("keep data for this site and reach notes.test")).to_be_visible()
    site.admin("POST", "/sync")
    assert site.admin("GET", "/abilities")["abilities"] == []
    press(page, "Install")
    expect_notice(page, "“notes” is installed")
    assert site.listed("admin") == []
    site.release("notes/jot")

    newer = shop(network={"mode": "any"})
    page.goto(screen("packages"))
    page.get_by_role("link", name="Update", exact=True).click()
    page.get_by_label("Or its address").fill(shop.publish(newer))
    page.get_by_label("SHA-256").fill(sha256(b"another"))
    press(page, "Review")
    expect_notice(page, sha256(newer))
    page.get_by_label("SHA-256").fill(sha256(newer))
    press(page, "Review")
    expect(page.get_by_text("reach any public host")).to_be_visible()
    press(page, "Update")
    expect_notice(page, "is installed")
    assert "notes__jot" in site.listed("customer")
    expect(page.locator(".selu-bridge-version")).to_contain_text("and reach any public host.")
    press(page, "Accept the update")
    expect_notice(page, "This site runs: Version 2")
    assert "notes__jot" in site.listed("customer")

    page.goto(screen("packages"))
    page.get_by_role("link", name="Remove", exact=True).click()
    stale = tab("admin")
    stale.goto(page.url)
    press(page, "Remove")
    expect_notice(page, "Its data is kept")
    assert site.admin("GET", "/abilities")["abilities"] == []
    stale.get_by_label("Delete its stored data").check()
    press(stale, "Remove")
    expect_notice(stale, "The package has been removed")
    page.reload()
    page.get_by_role("link", name="Delete the data").click()
    page.get_by_label("Delete its stored data").check()
    press(page, "Remove")
    expect(page.get_by_text("None yet.")).to_be_visible()


@pytest.mark.slow
@pytest.mark.docker
def test_what_cannot_be_installed_says_why_and_changes_nothing(site, shop, tab):
    page = tab("admin")
    page.goto(screen("packages"))
    press(page, "Review")
    expect_notice(page, "Choose an archive or enter an address")
    upload(page, b"no archive")
    expect_notice(page, "archive")
    with serving({}) as (unlisted, asked):
        page.get_by_label("Or its address").fill(f"http://{unlisted}/notes.tar.gz")
        page.get_by_label("SHA-256").fill(sha256(b"any"))
        press(page, "Review")
    expect_notice(page, f"--private-host {unlisted}")
    assert asked == []

    page.goto(screen("packages"))
    upload(page, shop(image=f"{shop.host}/unbuilt:1"))
    press(page, "Install")
    expect_notice(page, "Only prebuilt images")
    expect(page.get_by_text("None yet.")).to_be_visible()


@pytest.mark.parametrize(
    ("plugin", "reason"),
    [
        ("define( 'DISALLOW_FILE_MODS', true );", "DISALLOW_FILE_MODS"),
        (
            "add_filter( 'user_has_cap', fn ( $held ) => [ 'install_plugins' => false ] + $held );",
            "may install plugins",
        ),
    ],
)
def test_it_needs_the_right_to_install_plugins(site, plugin, reason):
    with site.plugin(plugin):
        shown = site.logged_in("admin").get(screen("packages")).text
        sent = [
            send_form(site, "admin", screen("packages"), task)
            for task in ("inspect", "inspect-server", "install", "remove")
        ]

    assert reason in shown
    assert 'name="archive"' not in shown
    assert [answer.status_code for answer in sent] == [403] * 4


@pytest.mark.docker
def test_it_needs_the_operators_permission_and_an_isolating_runtime(site, start_sidecar):
    def answer():
        return send_form(site, "admin", screen("packages"), "install", staged="any").text

    site.reset(start_sidecar("docker"))
    assert answer().count("--allow-install") == 2
    site.reset(start_sidecar("process", SELU_BRIDGE_ALLOW_INSTALL=1))
    assert answer().count("a site may not install on it") == 2

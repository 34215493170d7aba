"""Setting a site up with the real WP-CLI."""

import json
import re
import subprocess

import pytest

from selu_bridge.core.ports import free_port
from selu_bridge.state.pairing import pairing_string
from support.capabilities import SHARED, config_in, write_probe

BOOK = "bike-workshop/book-appointment"
MOVE = r"""
SeluBridge\Support\Options::change( 'selu_bridge_site', fn ( $site ) => [ 'address' => bin2hex( 'old.example' ) ] + $site );
"""
SITE_ID = r"return SeluBridge\Sidecar\SiteIdentity::id();"
ON_HTTPS = """
add_filter( 'wp_is_application_passwords_available', fn () => is_ssl() );
foreach ( [ 'option_home', 'option_siteurl' ] as $name ) { add_filter( $name, fn ( $url ) => set_url_scheme( $url, 'https' ), 99 ); }
"""
CREDENTIALS = [
    {"name": "KEY", "scope": "system", "required": True},
    {"name": "OWN", "scope": "user", "required": False},
]


def test_a_bare_site_is_connected_and_a_tool_released(site, sidecar, wp):
    site.php("delete_option( 'selu_bridge_connection' ); delete_option( 'selu_bridge_catalog' );")
    assert "Try: wp selu-bridge connect" in wp.error("sync")
    assert "tools." in wp("connect", f"\ufeff {pairing_string(sidecar.url, sidecar.token)}\r\n")
    assert "refused" in wp.error("connect", pairing_string(sidecar.url, "a-wrong-token"))

    release = f"tool release {BOOK} --roles='customer, subscriber' --confirm=staff --rate-limit=5/60 --email-staff"  # fmt: skip
    unanswered = wp.run(release)
    assert (unanswered.returncode, b"--yes" in unanswered.stderr) == (1, True)
    assert b"keep data for this site" in unanswered.stdout
    assert site.listed("customer") == []
    wp(release, "y\n")
    assert "bike-workshop__book_appointment" in site.listed("customer")
    stored = site.ability(BOOK)
    assert wp.json("tool list --exposure=released --fields=all") == [stored]
    assert [stored[part] for part in ("roles", "confirm", "rate_limit", "email_staff")] == [
        ["customer", "subscriber"],
        "staff",
        {"calls": 5, "seconds": 60},
        True,
    ]

    with site.plugin(ON_HTTPS):
        assert "Application passwords are on" in wp("health --field=label")
    site.point_at(f"http://127.0.0.1:{free_port()}")
    down = wp.run("health --format=json")
    worst = json.loads(down.stdout)[0]
    assert (down.returncode, worst["status"]) == (1, "critical")
    assert "wp selu-bridge connect" in worst["advice"]


def test_a_credential_is_read_as_people_save_it_and_never_printed(site, serve, wp, tmp_path):
    write_probe(tmp_path, "keyed", sharing=SHARED, credentials=CREDENTIALS)
    serve("keyed/about")
    assert "wp selu-bridge credential set" in wp.error("tool run keyed/about --user=customer")
    assert "s3cret" not in wp("credential set keyed KEY", "\ufeffs3cret key\r\n")
    assert "--user" in wp.error("credential set keyed OWN", "mine")
    wp("credential set keyed OWN --user=customer", "two\nlines\n")
    assert config_in(site.result("customer", "keyed__about")) == {
        "KEY": "s3cret key",
        "OWN": "two\nlines\n",
    }
    wp("credential delete keyed KEY --yes")
    assert wp.json("credential list --user=customer --field=status") == ["unset", "set"]


@pytest.mark.slow
def test_settings_hosts_staff_and_grants(site, wp):
    workshop = lambda: site.admin("GET", "/capabilities")["capabilities"][0]
    assert "--yes" in wp.error("capability grant bike-workshop", "n\n")
    wp("capability grant bike-workshop --yes")
    wp("""setting update opens_at=08:00 'closed_on=["Sunday"]' --capability=bike-workshop""")
    assert workshop()["settings"]["opens_at"] == "08:00"
    wp("setting reset opens_at --capability=bike-workshop")
    assert wp("setting get opens_at --capability=bike-workshop --field=value") == "09:00\n"
    assert "3650" in wp.error("setting update keep_payloads=true retention_days=0")
    assert site.admin("GET", "/settings")["keep_payloads"] is False
    wp("setting update keep_payloads=true retention_days=30")
    assert {"name": "retention_days", "value": 30} in wp.json("setting list")

    wp("host add bike-workshop A.test b.test")
    wp("host deny bike-workshop c.test")
    wp("host remove bike-workshop a.test")
    assert workshop()["hosts"] == {"added": ["b.test"], "denied": ["c.test"]}
    assert wp.json("host list bike-workshop --field=status") == ["added", "denied"]

    try:
        wp("staff add editor")
        wp("staff enable-views bike-workshop --yes")
        assert wp("staff list --format=ids") == "administrator editor\n"
    finally:
        wp("staff remove editor")
    assert "editor" in site.ability("bike-workshop/show-diary")["roles"]

    wp("capability withdraw bike-workshop --yes")
    assert (workshop()["granted"], site.ability(BOOK)["exposure"]) == (False, "off")


@pytest.mark.slow
def test_bad_input_changes_nothing_and_names_a_remedy(site, wp):
    before = site.admin("GET", "/abilities")
    for line, given, named in [
        ("tool release probe/echo probe/nothing --yes", "", "Try: wp selu-bridge tool list"),
        ("tool release probe --roles=nobody --yes", "", "allowed are administrator"),
        ("tool update probe --rate-limit=often", "", "See: wp help selu-bridge tool update"),
        ("tool list --fields=nothing", "", "allowed are name, mcp_name"),
        ("config apply - --yes", "x" * 9 * 2**20, "over the limit"),
        ("config diff /nothing.json", "", "no file"),
    ]:
        assert named in wp.error(line, given)
    assert site.admin("GET", "/abilities") == before


@pytest.mark.slow
def test_an_answer_counts_only_for_what_was_shown(site, wp):
    pipes = dict.fromkeys(("stdin", "stdout", "stderr"), subprocess.PIPE)
    with subprocess.Popen([*wp.command, "tool", "release", BOOK], **pipes) as asking:
        shown = b""
        while not shown.endswith(b"[y/n] "):
            shown += asking.stdout.read(1) or pytest.fail(shown.decode())
        site.admin("POST", f"/abilities/{BOOK}", {"confirm": "none"})
        assert b"changed while the question was open" in asking.communicate(b"y\n")[1]
    assert site.ability(BOOK)["exposure"] == "internal"


@pytest.mark.slow
def test_a_copy_gets_an_id_of_its_own_and_can_take_the_old_one(site, wp):
    original = site.php(SITE_ID)
    site.php(MOVE)
    assert "Try: wp selu-bridge site new-address" in wp.error("sync")
    assert "no stored data" in wp("site new-address copy --yes")
    shown = wp.json("site get")
    assert (shown["id"] != original, shown["earlier_ids"][0]["id"]) == (True, original)
    wp(f"site use-id {original.upper()} --yes")
    assert site.php(SITE_ID) == original


def test_a_configuration_is_exported_compared_and_applied(site, sidecar, wp, tmp_path):
    site.release("probe/echo", description="Ünïcode \x9b and \U000e0041")
    file = tmp_path / "shop.json"
    file.write_text(wp("config export"))
    exported = site.admin("GET", "/config")
    assert (json.loads(file.read_text()), "\x9b" in file.read_text()) == (exported, False)

    site.reset(sidecar)
    differs = wp.run(f"config diff {file} --exit-code")
    assert (differs.returncode, b'"internal" \xe2\x86\x92 "released"' in differs.stdout) == (
        2,
        True,
    )
    assert "--yes" in wp.error("config apply -", file.read_text())
    assert site.listed("customer") == []
    wp("config apply - --yes", "\ufeff" + file.read_text().replace("\n", "\r\n"))
    assert site.admin("GET", "/config") == exported
    again = ["bash", "-c", '"$@" config apply <(cat "$0")', file, *wp.command]
    assert b"Nothing has changed" in subprocess.run(again, capture_output=True, check=True).stdout


@pytest.mark.slow
def test_a_german_message_that_names_a_screen_gets_its_command(site, wp):
    site.php("delete_option( 'selu_bridge_connection' );")
    with site.plugin("add_filter( 'locale', fn () => 'de_DE' );"):
        advice = wp("health --field=advice")
    assert re.search("Selu Bridge → Einstellungen.*Try: wp selu-bridge connect", advice)

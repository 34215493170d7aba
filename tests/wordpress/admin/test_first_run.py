"""From a new installation to an agent's first booking, in Chromium."""

import json

import pytest
from playwright.sync_api import expect

from support import WORKSHOP
from support.agents import configured, connected
from support.api import running_sidecar
from support.capabilities import future_date
from support.screens import expect_notice, press, screen

FRESH = "foreach ( [ 'catalog', 'choices', 'connection', 'site' ] as $n ) delete_option( 'selu_bridge_' . $n );"
BOOKING = {"date": future_date("Tue"), "time": "10:00", "name": "Zoë <b>", "service": "repair"}


@pytest.fixture(scope="module")
def sidecar(best_runtime, tmp_path_factory):
    with running_sidecar(tmp_path_factory.mktemp("state"), [WORKSHOP], best_runtime) as api:
        yield api


@pytest.mark.usefixtures("adapter")
def test_from_first_run_to_the_first_booking(site, sidecar, tab, cli_main):
    site.php(FRESH)
    page = tab("admin")
    done = page.locator(".selu-bridge-checklist .is-done")
    for name in ("tools", "capabilities", "packages", "console", "activity", "agents"):
        page.goto(screen(name))
        expect(page.get_by_role("link", name="Connect the sidecar")).to_be_visible()
    page.goto("/wp-admin/plugins.php")
    page.get_by_role("link", name="Get started").click()
    expect(done).to_have_count(1)

    page.get_by_role("link", name="Connect", exact=True).click()
    page.get_by_label("Pairing string").fill(
        cli_main("pair", "--state", sidecar.state.folder).stdout.strip()
    )
    press(page, "Connect")
    expect_notice(page, "Connected. The sidecar offers")

    expect(page.get_by_text("has its defaults. Check and save them: Opens at, C")).to_be_visible()
    page.get_by_role("link", name="Edit settings").click()
    press(page, "Save settings")

    page.goto(screen("tools", of="bike-workshop"))
    page.get_by_label("Select Book an appointment").check()
    page.locator("#bulk-action-selector-top").select_option("Release")
    press(page, "Apply")
    page.get_by_label("Customer").check()
    press(page, "Release")

    page.goto(screen("agents"))
    page.get_by_label("New username").fill("first-agent")
    press(page, "Create the user and a password")
    expect(page.get_by_role("cell", name="bike-workshop__book_appointment")).to_be_visible()
    page.get_by_role("button", name="Test the connection").click()
    expect(page.get_by_text("The new password works")).to_be_visible()
    expect(page.locator("#selu-bridge-findings .notice-error")).to_have_count(0)
    cursor = json.loads(page.locator("details", has_text="Cursor").locator("pre").text_content())
    with connected(configured(cursor)) as agent:
        answer = agent.ask("call_tool", "bike-workshop__book_appointment", BOOKING)
    assert not answer.is_error, answer.content
    if "pending" in answer.structured_content:
        page.goto(screen("approvals"))
        press(page, "Approve")

    page.goto(screen())
    expect(done).to_have_count(6)
    suggested = page.locator(".selu-bridge-checklist .button-primary")
    expect(suggested).to_have_text("Time zone")
    with site.plugin("add_filter( 'pre_option_timezone_string', fn () => 'Europe/Berlin' );"):
        page.reload()
    # Sign-in and the chat are still to do, but an agent is connected.
    expect(page.locator(".selu-bridge-checklist li")).to_have_count(8)
    expect(suggested).to_have_count(0)
    assert sidecar.token not in page.content()
    page.goto(screen("console", tool="bike-workshop/list-appointments"))
    press(page, "Run")
    expect(page.get_by_role("cell", name="Zoë <b>", exact=True)).to_be_visible()


def test_a_wrong_token_changes_nothing_and_the_stored_one_goes_to_no_new_address(
    site, sidecar, tab
):
    page = tab("admin")
    page.goto(screen("settings"))
    page.get_by_text("Enter an address and a token instead").click()
    page.get_by_label("Token").fill("wrong")
    press(page, "Use this address")
    expect_notice(page, "refused this site")
    page.get_by_label("Address").fill(f"{sidecar.url}/elsewhere")
    press(page, "Use this address")

    expect_notice(page, "Enter the sidecar\u2019s token")
    assert site.admin("POST", "/sync")

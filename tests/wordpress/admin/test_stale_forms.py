"""A form that was opened before someone else changed what it shows."""

import re

import pytest
from playwright.sync_api import expect

from support import at_once
from support.capabilities import SHARED, config_in, write_probe
from support.screens import expect_notice, press, screen, send_form

CONFLICT = "changed while this page was open"
ECHO = screen("tools", tool="probe/echo")
LISTING = "bike-workshop/list-appointments"


def workshop(tab):
    return screen("capabilities", capability="bike-workshop", tab=tab)


def open_form(site, address, task):
    """Loads the page, and returns a function that sends its form later and gives the next page."""
    page = site.logged_in("admin").get(address).text
    shown = re.search(rf'task" value="{task}">.*?name="shown" value="(\w+)"', page)[1]
    return lambda **fields: send_form(site, "admin", address, task, shown=shown, **fields).text


def capability(site, name):
    return next(c for c in site.admin("GET", "/capabilities")["capabilities"] if c["id"] == name)


def test_a_tools_form_names_the_changes_and_keeps_both_sides(site, tab):
    site.release("probe/echo")
    page = tab("admin")
    page.goto(ECHO)
    page.get_by_label("Description").fill("My own words.")
    page.get_by_label("Customer").uncheck()
    site.admin("POST", "/abilities/probe/echo", {"exposure": "off", "confirm": "staff"})
    theirs = site.ability("probe/echo")
    press(page, "Save")

    expect_notice(page, "“Exposure” is now: Off\n• “Confirmation” is now: Staff confirm\nThe page")
    assert site.ability("probe/echo") == theirs
    expect(page.get_by_label("Off: nobody")).to_be_checked()
    press(page, "Save")

    expect_notice(page, "Saved")
    roles = ["administrator"]
    mine = {"description": "My own words.", "roles": roles, "suggested_roles": roles}
    assert site.ability("probe/echo") == theirs | mine


@pytest.mark.slow
def test_settings_hosts_and_preferences_keep_both_sides(site, tab):
    page = tab("admin")

    def save_twice(button, change):
        press(page, button)
        expect_notice(page, change)
        press(page, button)
        expect_notice(page, re.compile("[Ss]aved\\."))
        expect(page.get_by_text(CONFLICT)).to_have_count(0)

    page.goto(workshop("settings"))
    page.get_by_label("Opens at").fill("08:00")
    site.configure("bike-workshop", "settings", {"closes_at": "15:00"})
    save_twice("Save settings", "“Closes at” is now: 15:00")
    assert {"08:00", "15:00"} <= set(capability(site, "bike-workshop")["settings"].values())

    page.goto(workshop("hosts"))
    page.get_by_label("Also allowed").fill("mine.test")
    site.configure("bike-workshop", "hosts", {"denied": ["a.test", "b.test"]})
    save_twice("Save hosts", "“Denied” is now: a.test, b.test")
    hosts = capability(site, "bike-workshop")["hosts"]
    assert hosts == {"added": ["mine.test"], "denied": ["a.test", "b.test"]}

    site.admin("POST", "/settings", {"keep_payloads": True})
    page.goto(screen("settings"))
    page.get_by_label("Minutes to approve").fill("5")
    site.admin("POST", "/settings", {"keep_payloads": False})
    save_twice("Save settings", "arguments and answer” is now: No")
    settings = site.admin("GET", "/settings")
    assert (settings["approval_minutes"], settings["keep_payloads"]) == (5, False)


@pytest.mark.slow
def test_a_bulk_change_asks_again(site, tab):
    page = tab("admin")
    page.goto(screen("tools", s="probe/echo"))
    page.get_by_label("Select Echo", exact=True).check()
    page.locator("#bulk-action-selector-top").select_option("Release")
    press(page, "Apply")
    page.get_by_label("Customer").check()
    site.admin("POST", "/abilities/probe/echo", {"exposure": "off"})
    press(page, "Release")

    expect_notice(page, "“Echo” is now: Off")
    assert site.listed("customer") == []
    press(page, "Release")
    assert "probe__echo" in site.listed("customer")


@pytest.mark.slow
def test_only_a_credential_that_both_sides_change_is_a_conflict(site, serve, tab, tmp_path):
    declared = [
        {"name": name, "scope": scope, "required": False}
        for name, scope in [("FIRST", "system"), ("SECOND", "system"), ("OWN", "user")]
    ]
    write_probe(tmp_path, "mail", credentials=declared)
    serve("mail/about")
    page = tab("admin")
    page.goto(screen("capabilities", capability="mail", tab="settings"))
    site.configure("mail", "credentials", {"SECOND": "theirs, earlier"})
    page.get_by_label("FIRST").fill("mine")
    press(page, "Save credentials")
    expect_notice(page, "Saved")
    site.configure("mail", "credentials", {"SECOND": "theirs"})
    page.get_by_label("Remove").last.check()
    press(page, "Save credentials")
    expect_notice(page, "The credential SECOND has been changed")

    page.goto("/wp-admin/profile.php")
    site.admin("POST", "/credentials/mail", {"OWN": "newer"})
    page.get_by_label("OWN", exact=True).fill("older")
    press(page, "Update Profile")
    expect(page.get_by_text("The credential OWN has been changed")).to_be_visible()

    sent = config_in(site.result("admin", "mail__about"))
    assert sent == {"FIRST": "mine", "SECOND": "theirs", "OWN": "newer"}


def test_a_withdrawn_grant_is_not_given_again_unseen(site):
    site.release(LISTING)
    site.admin("POST", f"/abilities/{LISTING}", {"exposure": "off"})
    send = open_form(site, screen("tools", tool=LISTING), "tool")
    send_form(site, "admin", workshop("overview"), "withdraw")

    assert "is no longer allowed" in send(exposure="internal", confirm="none")
    assert not site.ability(LISTING)["granted"]


def test_following_each_sync_is_not_switched_on_again(site):
    site.configure("bike-workshop", "follow", {"follow": True})
    send = open_form(site, workshop("overview"), "follow")
    site.configure("bike-workshop", "follow", {"follow": False})

    assert CONFLICT in send(follow="on")
    assert not capability(site, "bike-workshop")["follow"]


def test_a_connection_is_not_replaced(site, sidecar):
    send = open_form(site, screen("settings"), "connect")
    site.point_at(f"{sidecar.url}/theirs")
    answer = send(url=sidecar.url, token=sidecar.token)

    assert f"“Address” is now: {sidecar.url}/theirs" in answer
    assert f"<code>{sidecar.url}/theirs</code>" in answer


@pytest.mark.parametrize(
    ("address", "task"), [(screen("settings"), "site"), (workshop("data"), "delete")]
)
def test_a_form_for_the_data_of_another_site_id_does_nothing(site, address, task):
    send = open_form(site, address, task)
    site.become_a_new_site()

    assert "“Site ID” is now" in send(site_id="1b4e28ba-2fa1-41d2-883f-0016d3cca427", sure="on")


def test_changes_elsewhere_are_no_conflict(site, serve, tmp_path):
    tool = lambda name, text: {"name": name, "description": text, "input_schema": {}}
    write = lambda text: write_probe(
        tmp_path,
        "notes",
        tools=[tool("echo", "Echoes."), tool("about", text)],
        bridge={"storage": True},
        sharing=SHARED,
    )
    write("First.")
    serve()
    send = open_form(site, screen("tools", tool="notes/echo"), "tool")
    send_hosts = open_form(site, screen("capabilities", capability="notes", tab="hosts"), "hosts")
    write("Second.")
    site.admin("POST", "/sync")
    site.release("notes/about")

    assert "Saved “Echo”" in send(exposure="internal", confirm="none", description="Mine.")
    assert "Saved." in send_hosts(added="mine.test")


def test_of_forms_that_arrive_at_once_exactly_one_is_saved(site):
    send = open_form(site, ECHO, "tool")
    pages = at_once(6, lambda n: send(exposure="internal", confirm="none", description=f"No. {n}"))

    [saved] = [number for number, page in enumerate(pages) if CONFLICT not in page]
    assert site.ability("probe/echo")["description"] == f"No. {saved}"

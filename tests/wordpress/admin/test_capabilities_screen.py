"""The list of capabilities and a capability's tabs, in Chromium."""

import socket

import pytest
from playwright.sync_api import expect

from support.capabilities import future_date
from support.screens import expect_notice, press, screen, send_form, submit

BOOK = "bike-workshop__book_appointment"
BOOKING = {"date": future_date("Wed"), "time": "09:00", "name": "First", "service": "repair"}


def workshop(tab="overview"):
    return screen("capabilities", capability="bike-workshop", tab=tab)


def names(site):
    listed = site.result("admin", "bike-workshop__list_appointments")
    return [booking["name"] for booking in listed["appointments"]]


@pytest.fixture
def page(tab):
    return tab("admin")


@pytest.fixture
def booked(site):
    site.become_a_new_site()
    site.release("bike-workshop/book-appointment", "bike-workshop/list-appointments")
    site.result("customer", BOOK, BOOKING)


@pytest.mark.usefixtures("booked")
def test_the_list_counts_filters_and_acts_in_bulk(site, page):
    def apply(action):
        page.get_by_label("Select Bike workshop").check()
        page.locator("#bulk-action-selector-top").select_option(action)
        press(page, "Apply")
        expect_notice(page, "Done for 1 capability")

    views = page.locator(".subsubsub")
    page.goto(screen("capabilities", s="BIKE"))
    expect(page.locator("#the-list tr")).to_contain_text(["2 of 10 released"])
    expect(views).to_contain_text("Running (1)")
    apply("Stop")
    expect(views).not_to_contain_text("Running")
    apply("Switch all tools off")

    expect(views).to_contain_text("Not in use (1)")
    assert site.listed("customer") == []


def test_a_grant_is_given_and_withdrawn(site, page):
    page.goto(workshop())
    expect(page.get_by_role("listitem").filter(has_text="keep data for this site")).to_be_visible()
    expect(page.locator("dl")).to_contain_text("MB")
    press(page, "Allow")
    site.release("bike-workshop/list-appointments")
    assert site.ability("bike-workshop/list-appointments")["granted"]

    press(page, "Withdraw, and switch its tools off")
    ability = site.ability("bike-workshop/list-appointments")
    assert (ability["granted"], ability["exposure"]) == (False, "off")


def test_a_refused_setting_is_explained_and_nothing_typed_is_lost(page):
    page.goto(workshop("settings"))
    page.get_by_label("Opens at").fill("08:00")
    page.get_by_label("Holidays").fill("Christmas")
    press(page, "Save settings")
    expect_notice(page, 'Holidays: "Christmas" is not a clear date')
    expect(page.get_by_label("Opens at")).to_have_value("08:00")

    page.get_by_label("Holidays").fill("")
    press(page, "Save settings")
    expect_notice(page, "Saved")
    expect(page.get_by_label("Holidays")).to_have_value("")
    expect(page.get_by_label("Opens at")).to_have_value("08:00")


@pytest.mark.usefixtures("booked")
def test_containers_are_shown_restarted_and_stopped(site, sidecar, page):
    starts = sidecar.starts("bike-workshop")
    page.goto(workshop("containers"))
    expect(page.get_by_role("row", name="All users")).to_contain_text("Idle")
    assert "Restarted." in submit(site, workshop("containers"), "restart").text
    assert names(site) == ["First"]
    assert sidecar.starts("bike-workshop") == starts + 1

    page.reload()
    press(page, "Stop")
    expect(page.get_by_text("None is running")).to_be_visible()


def test_a_containers_log_outlasts_it(site, page):
    site.release("probe/misbehave")
    site.error("customer", "probe__misbehave", {"how": "raise"})
    site.error("customer", "probe__misbehave", {"how": "exit"})
    page.goto(screen("capabilities", capability="probe", tab="containers"))

    expect(page.locator(".selu-bridge h3").first).to_contain_text("customer")
    expect(page.locator(".selu-bridge pre").first).to_contain_text("KeyError")


def test_nothing_is_started_that_was_not_allowed(site):
    assert "none of its tools is ready" in submit(site, workshop("containers"), "restart").text


@pytest.mark.slow
@pytest.mark.usefixtures("booked")
def test_data_is_backed_up_deleted_and_restored(site, page, tmp_path):
    def restore(file):
        page.get_by_label("Backup file").set_input_files(file)
        page.get_by_label("Replace all").check()
        press(page, "Restore")

    page.goto(workshop("data"))
    with page.expect_download() as download:
        page.get_by_role("button", name="Download a backup").click()
    backup = tmp_path / download.value.suggested_filename
    download.value.save_as(backup)
    assert "Tick the box" in submit(site, workshop("data"), "delete").text
    page.get_by_label("Delete all").check()
    press(page, "Delete the data")
    expect_notice(page, "deleted")
    assert "repeat" not in site.call("customer", BOOK, BOOKING).json()
    site.result("customer", BOOK, BOOKING | {"time": "11:00", "name": "Second"})

    (tmp_path / "cut.tar.gz").write_bytes(backup.read_bytes()[:-40])
    restore(tmp_path / "cut.tar.gz")
    expect(page.locator(".selu-bridge .notice-error")).to_be_visible()
    assert names(site) == ["First", "Second"]
    restore(backup)
    expect_notice(page, "restored")
    assert names(site) == ["First"]


def test_a_form_for_another_definition_changes_nothing(site):
    answer = send_form(site, "admin", workshop(), "grant", shown="an older one")

    assert "changed while this page was open" in answer.text
    assert not site.ability("bike-workshop/free-slots")["granted"]


@pytest.mark.slow
def test_the_list_loads_while_the_sidecar_is_silent(site):
    with socket.create_server(("127.0.0.1", 0)) as silent:
        site.point_at(f"http://127.0.0.1:{silent.getsockname()[1]}")
        text = site.logged_in("admin").get(screen("capabilities")).text

    assert "no answer within 5 seconds" in text
    assert "Bike workshop" in text

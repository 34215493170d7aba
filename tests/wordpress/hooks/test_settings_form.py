"""Settings in boxes and rows, the hook that checks them, and descriptions that quote them."""

import json

import pytest
from playwright.sync_api import expect

from support.screens import expect_notice, press, screen

FORM = screen("capabilities", capability="hooked", tab="settings")


def saved(site):
    return site.admin("GET", "/capabilities")["capabilities"][0]["settings"]


def post(site, **settings):
    return site.ours("admin", "POST", "/capabilities/hooked/settings", settings)


def test_the_hook_rewrites_or_refuses_and_descriptions_follow_without_a_hold(site, hooked):
    shelves = [{"id": "x", "label": "Low", "sides": ["left", "right"]}, {"label": "High"}]
    assert post(site, colour="Blue", shelves=shelves).json()["settings"]["colour"] == "blue"
    refused = post(site, colour="plaid", size=3)
    [order] = [
        t for t in site.ours("customer", "GET", "/tools").json()["tools"] if "order" in t["name"]
    ]

    assert (refused.status_code, refused.json()["message"]) == (400, "Colour: That is no colour.")
    assert refused.json()["data"]["fields"] == [
        {"field": ["colour"], "message": "That is no colour."}
    ]
    assert "size: got" in post(site, colour="broken").json()["message"]
    assert (saved(site)["colour"], saved(site)["size"]) == ("blue", "")
    assert order["description"] == "Orders an item in blue for Low (Open at: left and right); High."


def test_before_the_grant_the_hook_runs_without_storage(site, ungranted):
    assert post(site, colour="grey").json()["warnings"] == ["Storage: False"]
    site.configure("hooked", "grant")
    assert post(site).json()["warnings"] == ["Storage: True"]


def test_nothing_is_saved_while_the_hook_cannot_run(site, hooked):
    hooked.change("check_settings: check_values", "check_settings: another")
    assert "none of its code runs" in post(site, colour="blue").json()["message"]
    site.configure("hooked", "accept")
    assert "No tool is named 'another'" in post(site, colour="blue").json()["message"]
    assert saved(site)["colour"] == "red"


@pytest.mark.slow
def test_rows_are_added_refused_beside_their_field_and_removed_on_a_phone(site, hooked, tab):
    page = tab("admin")
    page.set_viewport_size({"width": 375, "height": 700})
    page.goto(FORM)
    rows = page.locator(".selu-bridge-row")
    for _ in range(3):
        page.get_by_role("button", name="Add a row").click()
    rows.nth(2).get_by_label("Label").fill('LOUD "<I>')
    rows.nth(2).get_by_label("Height").fill(" 3 ")
    rows.nth(2).get_by_label("right").check()
    page.get_by_role("group", name="Sides").get_by_label("left").uncheck()
    press(page, "Save settings")

    expect_notice(page, "Shelves, row 2, Label: <b>Too</b> loud.")
    expect(rows).to_have_count(2)
    label = rows.nth(1).get_by_label("Label")
    expect(label).to_have_value('LOUD "<I>')
    expect(label).to_have_accessible_description("<b>Too</b> loud.")
    assert page.evaluate("document.documentElement.scrollWidth") <= 375

    label.fill("Quiet")
    press(page, "Save settings")
    assert saved(site)["sides"] == "[]"
    assert json.loads(saved(site)["shelves"]) == [
        {"id": "first", "label": "Top", "height": 2, "sides": []},
        {"label": "Quiet", "height": 3, "sides": ["right"]},
    ]

    for _ in range(2):
        page.get_by_role("button", name="Remove").first.click()
    page.get_by_label("Colour").fill("grey")
    press(page, "Save settings")
    expect_notice(page, "Saved.\nStorage: True")
    assert saved(site)["shelves"] == "[]"


def test_a_form_that_is_sent_untouched_stores_nothing(site, hooked, tab):
    page = tab("admin")
    with site.plugin("add_filter( 'locale', fn () => 'de_DE' );"):
        page.goto(FORM)
    expect(page.get_by_role("group", name="Regale").get_by_label("Aufschrift")).to_have_value("Top")
    expect(page.get_by_label("links").first).to_be_checked()
    press(page, "Einstellungen speichern")

    expect_notice(page, "Saved.")
    assert (
        site.php(
            "return SeluBridge\\Catalog\\Catalog::current()->capability( 'hooked' )->chosen['settings'];"
        )
        == []
    )

"""The list of tools and a tool's page, in Chromium."""

import pytest
from playwright.sync_api import expect

from support.capabilities import write_probe
from support.screens import MARKUP, expect_notice, press, screen

BOOKING = "bike-workshop/book-appointment"


def test_a_tools_whole_rule_is_saved_and_a_writing_one_asks_once_more(site, tab):
    page = tab("admin")
    page.goto(screen("tools", tool=BOOKING))
    expect(page.get_by_text("asks to keep data for this site")).to_be_visible()
    expect(page.get_by_label("Subscriber")).to_be_checked()
    for role in ("Editor", "Author", "Contributor", "Subscriber"):
        page.get_by_label(role, exact=True).uncheck()
    page.get_by_label("Released").check()
    page.get_by_label("Staff confirm").check()
    page.get_by_label("Rate limit").fill("3")
    page.get_by_label("Repeat window").fill("30")
    page.get_by_label("Email staff").check()
    advice = page.get_by_role("status")
    before = advice.inner_text()
    page.get_by_label("Description").fill("Book appointment")
    expect(advice).to_contain_text("The description is vague")
    assert "tokens" in before
    assert before.splitlines()[0] not in advice.inner_text()
    press(page, "Save")

    expect_notice(page, "Roles: Administrator, Customer. Confirmation: Staff confirm")
    assert site.ability(BOOKING)["exposure"] == "internal"
    press(page, "Yes, release it")

    expect_notice(page, "Saved “Book an appointment”")
    expected = {
        "exposure": "released",
        "roles": ["administrator", "customer"],
        "confirm": "staff",
        "rate_limit": {"calls": 3, "seconds": 60},
        "deduplicate_seconds": 30,
        "email_staff": True,
        "description": "Book appointment",
        "granted": True,
    }
    assert expected.items() <= site.ability(BOOKING).items()

    page.get_by_label("Description").fill("")
    page.get_by_label("Rate limit").fill("0")
    page.locator("#selu-bridge-tool").evaluate("form => form.noValidate = true")
    press(page, "Save")
    expect_notice(page, "got 0; allowed are 1\u2013100000")
    expect(page.get_by_label("Description")).to_have_value("")
    page.get_by_label("Rate limit").fill("")
    press(page, "Save")
    saved = site.ability(BOOKING)
    assert saved["rate_limit"] is None
    assert saved["description"].startswith("Books one new appointment")


@pytest.mark.slow
def test_a_thousand_tools_are_searched_paged_and_changed_in_bulk(site, tab, serve, tmp_path):
    tools = [
        {
            "name": f"tool_{number}",
            "description": "Counts the zebras." if number % 100 == 7 else "Does some other work.",
            "input_schema": {},
            "recommended_policy": "allow",
            "bridge": {"read_only": True},
        }
        for number in range(1000)
    ]
    write_probe(tmp_path, "many", tools=tools)
    serve()
    page = tab("admin")
    rows = page.locator("#the-list tr")
    page.goto(screen("tools"))
    expect(page.get_by_role("link", name="Internal (1,000)")).to_be_visible()
    expect(rows).to_have_count(20)
    with page.expect_navigation():
        page.get_by_label("Current Page").fill("50")
        page.keyboard.press("Enter")
    expect(rows.last).to_contain_text("many/tool-999")

    page.get_by_label("Search tools").first.fill("ZEBRAS counts")
    press(page, "Search tools")
    expect(rows).to_have_count(10)
    page.locator("#cb-select-all-1").check()
    page.locator("#bulk-action-selector-top").select_option("Release")
    press(page, "Apply")
    expect(page.get_by_role("heading", name="Release 10 tools to agents?")).to_be_visible()
    page.get_by_label("Customer").check()
    press(page, "Release")

    expect_notice(page, "10 tools are now set to “Released”")
    assert site.listed("customer")[:2] == ["many__tool_7", "many__tool_107"]

    page.get_by_label("Select Tool 7", exact=True).check()
    page.locator("#bulk-action-selector-top").select_option("Switch off")
    press(page, "Apply")
    expect(page.locator(".subsubsub")).to_contain_text("Released (9)")
    page.get_by_role("link", name="Off (1)").click()
    expect(rows).to_have_count(1)


def test_a_manifests_text_stays_text_on_every_screen(site, tab, start_sidecar, tmp_path):
    schema = {"properties": {MARKUP: {"type": "string", "enum": [MARKUP], "description": MARKUP}}}
    tool = {"name": "echo", "description": MARKUP, "input_schema": schema}
    tool |= {"recommended_policy": "allow", "bridge": {"label": MARKUP}}
    write_probe(tmp_path, "probe", tools=[tool], bridge={"label": MARKUP}, **{MARKUP: 1})
    api = start_sidecar("process", tmp_path)
    site.point_at(api.url, api.token)
    page = tab("admin")
    page.goto(screen())
    press(page, "Sync")
    expect(page.get_by_text("which isolates nothing")).to_be_visible()
    page.get_by_text("The sidecar found").click()
    expect(page.get_by_text(f"{MARKUP} is ignored")).to_be_visible()

    page.goto(screen("console", tool="probe/echo"))
    page.locator("[name=argument_0]").select_option(MARKUP)
    press(page, "Run")
    expect(page.locator(".selu-bridge-answer dd")).to_have_text(MARKUP)
    for address in (screen("tools"), screen("tools", tool="probe/echo"), screen("activity")):
        expect(page.locator(".selu-bridge img")).to_have_count(0)
        page.goto(address)
        expect(page.locator("h1, #the-list a").get_by_text(MARKUP).first).to_be_visible()

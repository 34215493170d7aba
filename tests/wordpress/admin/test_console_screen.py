"""The console, in Chromium."""

import json

import pytest
from playwright.sync_api import expect

from support.capabilities import future_date, write_probe
from support.screens import expect_notice, press, screen, send_form

KINDS = {
    "day": {"type": "string", "format": "date"},
    "size": {"enum": ["small", "large"]},
    "gear": {"enum": [1, 2, 3]},
    "urgent": {"type": "boolean"},
    "price": {"type": "number"},
    "zip.code": {"type": "string", "maxLength": 5},
    "note": {"type": "string"},
    "parts": {"type": "array", "items": {"enum": ["bell", "chain", "tyre"]}},
    "ids": {"type": "array", "items": {"type": "integer"}},
    "options": {"type": "object"},
    "unused": {"type": "string"},
}


@pytest.mark.slow
def test_each_kind_of_field_sends_its_kind_of_value(site, tab, serve, tmp_path):
    echo = {"name": "echo", "description": "Echoes.", "recommended_policy": "allow"}
    write_probe(tmp_path, "forms", tools=[echo | {"input_schema": {"properties": KINDS}}])
    serve()
    page = tab("admin")
    page.goto(screen("console"))
    page.get_by_label("Tool", exact=True).select_option("Echo")
    press(page, "Open")
    page.get_by_label("Day").fill("2027-01-05")
    page.get_by_label("Size").select_option("large")
    page.get_by_label("Gear").fill("2")
    page.get_by_label("Urgent").select_option("No")
    page.get_by_label("Price").fill("1.5")
    page.get_by_label("Zip.code").fill("01234")
    page.get_by_label("Note").fill('two\nlines \\ "')
    page.get_by_label("tyre").check()
    page.get_by_label("Ids").fill("7\n\n9007199254740993\n")
    page.get_by_label("Options").fill('{"a": {}, "b": [}')
    press(page, "Run")
    expect_notice(page, "Options is not valid JSON")
    page.get_by_label("Options").fill('{"a": {}, "b": []}')
    press(page, "Run")

    assert json.loads(page.locator(".selu-bridge-answer pre").text_content())["result"] == {
        "day": "2027-01-05",
        "size": "large",
        "gear": 2,
        "urgent": False,
        "price": 1.5,
        "zip.code": "01234",
        "note": 'two\nlines \\ "',
        "parts": ["tyre"],
        "ids": [7, 9007199254740993],
        "options": {"a": {}, "b": []},
    }
    page.reload()
    assert len(site.calls()) == 1

    page.get_by_role("link", name="Write JSON").click()
    page.get_by_label("Arguments").fill('{"note": ""}')
    press(page, "Run")
    assert json.loads(page.locator("pre").text_content())["result"] == {"note": ""}


def test_the_owner_reads_the_bookings_as_a_table_and_sends_a_file(site, tab):
    site.become_a_new_site()
    site.release("bike-workshop/book-appointment", "probe/shout")
    for time, name in (("09:00", "First"), ("10:00", "Second")):
        booking = {"date": future_date("Wed"), "time": time, "name": name, "service": "repair"}
        site.result("customer", "bike-workshop__book_appointment", booking)
    page = tab("admin")
    page.goto(screen("console", tool="bike-workshop/list-appointments"))
    press(page, "Run")

    headings = ["Date", "Weekday", "Time", "Until", "Booking number", "Name", "Service", "Summary"]
    expect(page.get_by_role("columnheader")).to_have_text(headings)
    expect(page.get_by_role("row").last).to_contain_text("Second")

    page.goto(screen("console", tool="probe/shout"))
    file = {"name": "a.txt", "mimeType": "text/plain", "buffer": b"quiet"}
    page.get_by_label("Attachments").set_input_files(file)
    press(page, "Run")
    link = page.locator(".selu-bridge-answer").get_by_role("link").get_attribute("href")
    assert site.logged_in("admin").get(link).text == "QUIET"


def test_the_console_is_refused_as_an_agent_is(site):
    site.release("probe/typed")
    address = screen("console", tool="probe/typed")
    over_mcp = site.error("admin", "probe__typed", {"count": 6})["message"]

    assert over_mcp in send_form(site, "admin", address, "run", argument_0="6").text

    site.release("probe/typed", roles=["customer"])
    assert "Your role is not allowed" in send_form(site, "admin", address, "run").text
    assert [call["state"] for call in site.calls()] == ["failed", "failed", "refused"]

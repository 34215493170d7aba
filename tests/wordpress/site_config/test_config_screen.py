"""The screen that downloads a configuration, and applies one after showing the difference."""

import json

import pytest
from playwright.sync_api import expect

from support.screens import MARKUP, expect_notice, press, screen


@pytest.mark.slow
def test_a_download_is_compared_and_exactly_what_was_shown_is_applied(site, config, tab):
    site.release("notes/echo", "hooked/log", description=f"{MARKUP}\n'\\ &quot;")
    page = tab("admin")
    page.goto(screen("configuration"))
    with page.expect_download() as download:
        page.get_by_role("button", name="Download configuration").click()
    text = download.value.path().read_text()
    assert text == config.text()

    config.write_notes("Echoes <b>more</b>.")
    config.forget_everything()
    page.get_by_label("Or paste its text").fill(json.dumps({"format": 1, MARKUP: 1}))
    press(page, "Show the difference")
    expect_notice(page, "<img src=x")
    expect(page.get_by_label("Or paste its text")).to_contain_text("format")

    saved = text.replace("\n", "\r\n").encode("utf-8-sig")
    file = {"name": "shop.json", "mimeType": "application/json", "buffer": saved}
    page.get_by_label("Configuration file").set_input_files(file)
    press(page, "Show the difference")
    shown = page.locator(".selu-bridge")
    expect(shown).to_contain_text('hooked.tools.log.exposure: "internal" → "released"')
    expect(shown).to_contain_text("notes: SITE_KEY")
    assert site.listed("customer") == []

    site.admin("POST", "/settings", {"retention_days": 400})
    press(page, "Apply these changes")
    expect_notice(page, "On this site, settings has changed.")
    expect(shown).to_contain_text("settings.retention_days: 400 → 90")
    assert site.listed("customer") == []
    press(page, "Apply these changes")
    expect_notice(page, "has been applied")
    expect_notice(page, "notes/echo")
    assert config.text() == text

    page.get_by_label("Or paste its text").fill(text)
    press(page, "Show the difference")
    expect(shown).to_contain_text("Nothing differs")

    page.goto(screen("tools", status="held"))
    expect(page.locator(".selu-bridge-changes")).to_contain_text("Echoes <b>more</b>.")
    press(page, "Accept")
    assert site.ability("notes/echo")["held"] is False

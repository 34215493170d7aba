"""What a call's page in Activity says about its failure."""

import shutil

from playwright.sync_api import expect

from support import FIXTURES
from support.screens import MARKUP, screen

NOTE_CODES = "add_action( 'selu_bridge_call_ended', fn ( $call ) => update_option( 'seen_code', $call['code'] ) );"
CODES = "return $GLOBALS['wpdb']->get_col( 'SELECT code FROM wp_selu_bridge_calls ORDER BY id' );"


def test_a_crash_is_told_from_a_refusal_and_leads_to_its_log(site, sidecar, tab):
    site.release("probe/misbehave")
    fail = lambda how: site.error(
        "customer", "probe__misbehave", {"how": how, "says": f"{how} {MARKUP}"}
    )
    refusal = fail("refuse")
    with site.plugin(NOTE_CODES):
        crash = fail("raise")
        assert site.php("return get_option( 'seen_code' );") == "tool_error"
    death = fail("exit")

    assert (crash["code"], crash["data"]["ran"]) == (refusal["code"], "yes")
    assert "Traceback" not in str(crash)
    assert site.php(CODES) == ["tool_error", "tool_crashed", "container_failed"]
    assert [(call["code"], call["crashed"]) for call in site.calls()[:2]] == [
        ("tool_error", False),
        ("tool_error", True),
    ]

    page = tab("admin")
    content, log = page.locator(".selu-bridge"), page.locator(".selu-bridge pre")
    page.goto(screen("activity", call=refusal["data"]["call_id"]))
    expect(content).to_contain_text("The tool answered with an error of its own")
    expect(content).not_to_contain_text("Log of this call")

    page.goto(screen("activity"))
    page.locator("#the-list tr", has_text="The tool crashed").get_by_role("link").first.click()
    expect(content).to_contain_text("The tool crashed")
    expect(log).to_contain_text(f"raise {MARKUP}")
    expect(log).to_contain_text("KeyError: 'date'")
    expect(log).not_to_contain_text("exit <img")

    page.goto(screen("activity", call=death["data"]["call_id"]))
    expect(content).to_contain_text("The container died")
    expect(log).to_have_text(f"exit {MARKUP}")

    site.become_a_new_site()
    page.reload()
    expect(content).to_contain_text("no longer kept")
    site.admin("POST", "/sync")


def test_a_crash_of_the_hook_that_prepares_a_call_leads_to_its_log(site, serve, tmp_path):
    shutil.copytree(FIXTURES / "hooked", tmp_path / "hooked")
    serve()
    site.release("hooked/order", confirm="staff")

    error = site.error("customer", "hooked__order", {"item": "bell", "check_seconds": -1})
    page = site.logged_in("admin").get(screen("activity", call=error["data"]["call_id"])).text

    assert error["data"]["ran"] == "no"
    assert "The tool crashed" in page
    assert "in check_order" in page

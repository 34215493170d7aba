"""An administrator reviews an update, accepts it and goes back, while the tools stay available."""

import threading
from concurrent.futures import ThreadPoolExecutor

import pytest
from playwright.sync_api import expect

from support import eventually
from support.screens import MARKUP, expect_notice, press, screen
from support.versioned import Operator

TAB = screen("capabilities", capability="notes", tab="versions")
LOOK = "SeluBridge\\Configuration\\Versions::look_for_updates();"


@pytest.fixture
def operator(site, start_sidecar, cli_main, tmp_path):
    api = start_sidecar("process")
    operator = Operator(api, cli_main, tmp_path)
    operator.publish(1)
    site.reset(api)
    site.release("notes/add", "notes/read", deduplicate_seconds=0)
    site.result("customer", "notes__add", {"text": "first"})
    site.take_mail()
    return operator


def read(site):
    return site.result("customer", "notes__read")


@pytest.mark.slow
def test_the_screen_shows_the_difference_and_goes_back_with_the_data_as_chosen(site, operator, tab):
    operator.publish(2, about=MARKUP)
    for _ in range(2):
        site.php(LOOK)
    [mail] = site.take_mail()
    assert ("An update of “Notes” is ready" in mail["subject"], read(site)["version"]) == (True, 1)

    page = tab("admin")
    page.goto(screen("capabilities"))
    page.get_by_role("link", name="An update is ready").click()
    update = page.get_by_role("region", name="Update: Version 2 of")
    expect(update.locator(".diff-addedline")).to_contain_text(MARKUP)
    expect(update).to_contain_text("+VERSION = 2")
    expect(update).to_contain_text("is backed up before version 2 first gets it")
    press(page, "Accept the update")
    expect_notice(page, "This site runs: Version 2")
    assert site.result("customer", "notes__add", {"text": "second"})["version"] == 2

    page.reload()
    press(page, "Go back")
    assert read(site) == {"version": 1, "notes": ["first", "second"]}
    press(page, "Accept the update")
    site.result("customer", "notes__add", {"text": "third"})
    page.reload()
    page.get_by_label("such as new bookings, is dropped").check()
    press(page, "Go back")
    assert read(site) == {"version": 1, "notes": ["first", "second"]}
    assert site.take_mail() == []

    # The backup stays on offer after going back without it.
    site.configure("notes", "accept")
    site.result("customer", "notes__add", {"text": "fourth"})
    site.configure("notes", "go-back", {})
    assert read(site)["notes"][-1] == "fourth"
    site.configure("notes", "go-back", {"restore_data": True})
    assert read(site) == {"version": 1, "notes": ["first", "second"]}


@pytest.mark.slow
def test_no_call_fails_while_the_site_switches_back_and_forth(site, operator):
    operator.publish(2, about="Reads them all.")
    site.admin("POST", "/sync")
    done, answers = threading.Event(), []

    def call(name):
        while not done.is_set():
            answers.append(site.call("customer", "notes__add", {"text": name}).json())

    with ThreadPoolExecutor() as threads:
        calling = [threads.submit(call, name) for name in "abc"]
        try:
            for part, version in [("accept", 2), ("go-back", 1)] * 2:
                answers_before = len(answers)
                assert site.configure("notes", part, {})["version"]["number"] == version
                eventually(lambda: len(answers) > answers_before + 6)  # noqa: B023
        finally:
            done.set()
    assert [one.result() for one in calling] == [None] * 3
    assert [answer for answer in answers if "result" not in answer] == []
    assert {answer["result"]["version"] for answer in answers} == {1, 2}
    assert len(read(site)["notes"]) == len(answers) + 1


@pytest.mark.slow
def test_a_withdrawn_version_stops_and_its_changes_to_the_data_can_be_undone(site, operator, tab):
    operator.publish(2, about="Reads them all.")
    site.admin("POST", "/sync")
    site.configure("notes", "accept")
    site.result("customer", "notes__add", {"text": "spoilt"})
    assert site.url in operator("withdraw", "notes", 2)
    assert site.error("customer", "notes__read")["code"] == "selu_bridge_stale_pin"

    page = tab("admin")
    page.goto(screen("tools", status="held"))
    expect(page.get_by_text("has withdrawn version 2")).to_be_visible()
    page.get_by_role("link", name="Choose another version").click()
    page.get_by_label("is dropped").check()
    press(page, "Use this version")
    assert read(site) == {"version": 1, "notes": ["first"]}
    refusal = site.ours("admin", "POST", "/capabilities/notes/go-back", {})
    assert "no earlier version" in refusal.json()["message"]


@pytest.mark.slow
def test_the_review_warns_of_what_an_update_would_break(site, operator):
    site.release("notes/add", confirm="caller")
    assert "pending" in site.call("customer", "notes__add", {"text": "waits"}).json()
    key = {"name": "KEY", "scope": "system", "required": True, "description": "A key."}
    only_add = [{"name": "add", "description": "Adds.", "input_schema": {}}]
    operator.publish(2, credentials=[key], bridge={"caller": True}, tools=only_add)
    site.admin("POST", "/sync")
    text = site.logged_in("admin").get(TAB).text
    for warning in ("more than you have allowed", "It needs KEY", "not have these tools: Read"):
        assert warning in text
    assert "1 call that waits for approval will be cancelled" in text
    assert read(site)["version"] == 1

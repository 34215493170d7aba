"""Results, labels and addresses that a view cannot trust."""

import pytest
from playwright.sync_api import expect

from support.screens import MARKUP, expect_notice, press, send_form

ROW = {"number": 1, "date": "2031-03-04", "time": "09:00"}
MALFORMED = [
    "text",
    [],
    {},
    {"rows": {"a": 1}},
    {"rows": [1]},
    {"rows": [ROW | {"title": ["a"]}]},
    {"rows": [ROW | {"note": {}}]},
    {"rows": [ROW | {"date": "2031-02-30"}]},
    {"rows": [ROW | {"time": "9 am"}]},
    {"rows": [ROW | {"until": []}]},
    {"rows": [ROW | {"actions": "cancel"}]},
    {"rows": [], "choices": {"room": [{"label": "No value"}]}},
    {"rows": [], "lanes": [["a"]]},
    {"rows": [], "days": ["a"]},
    {"rows": [], "notice": {"a": 1}},
]
TOO_LARGE = [{"rows": [ROW] * 1001}, {"rows": [ROW | {"lane": str(n)} for n in range(51)]}]


def test_a_malformed_or_huge_result_gets_a_message(site, rooms):
    for answers, message in ((MALFORMED, "cannot be shown"), (TOO_LARGE, "too large to show")):
        for answer in answers:
            rooms.load(answer=answer)
            assert message in site.logged_in("clerk").get(rooms.url()).text, str(answer)[:80]


def test_unusual_values_are_shown(site, rooms):
    rows = [
        {"date": ROW["date"], "title": 12, "lane": 0, "note": True, "phone": None},
        ROW | {"title": "x" * 100_000, "until": "24:00", "phone": "javascript:1", "more": [{}]},
    ]
    rooms.load(answer={"rows": rows, "choices": {}, "days": {}, "notice": None})
    for query in ({}, {"span": "week"}, {"view": "all"}):
        page = site.logged_in("clerk").get(rooms.url(**query)).text
        assert all(f">{text}</bdi>" in page for text in ("12", "Yes", "javascript:1")), query
        assert "x" * 2001 not in page


@pytest.mark.slow
def test_a_strange_address_breaks_nothing(site, rooms):
    keys = ("view", "day", "span", "filter", "filter[search]", "do", "row", "call")
    queries = [f"{key}{rest}" for key in keys for rest in ("[]=x", "=%ff<b id=x>")]
    for query in [*queries, "do=1&call=x", "view=all&filter[room]=<b id=x>", "day=0000-00-00"]:
        answer = site.logged_in("clerk").get(f"{rooms.url()}&{query}")
        assert (answer.status_code, "<b id=x>" in answer.text) == (200, False), query


def test_markup_stays_text(new_rooms, tab):
    bridge = new_rooms.manifest["bridge"]
    bridge["label"] = MARKUP
    for view in bridge["views"]:
        fields = [field for action in view["actions"] for field in action.get("fields", [])]
        for part in (view, *view.get("filters", []), *view["columns"], *view["actions"], *fields):
            part["label"] = MARKUP
    new_rooms.sync()
    page = tab("admin")

    def expect_only_text(**query):
        page.goto(new_rooms.url(**query))
        expect(page.get_by_role("heading", level=1)).to_have_text(MARKUP)
        expect(page.locator("#adminmenu img, .selu-bridge img")).to_have_count(0)

    expect_only_text()
    new_rooms.switch_on()
    row = ROW | dict.fromkeys(("title", "warning", "lane", "phone", "note", "room"), MARKUP)
    choices = {"room": [{"value": MARKUP, "label": MARKUP}]}
    more = {"notice": MARKUP, "lanes": ["A"], "days": {ROW["date"]: MARKUP}}
    new_rooms.load(answer={"rows": [row], "choices": choices, **more})
    for query in ({"span": "week"}, {"view": "all", "filter[search]": MARKUP}, {}):
        expect_only_text(**query)
    page.get_by_role("link", name=f"{MARKUP}: {MARKUP}").first.click()
    expect(page.get_by_role("heading", name=f"{MARKUP}: {MARKUP}")).to_be_visible()
    expect(page.locator(".selu-bridge img")).to_have_count(0)

    expect_only_text(do=2)
    page.locator("[name='field[title]']").fill("<b>bold</b>")
    page.locator("[name='field[time]']").fill("10:00")
    press(page, MARKUP)
    expect_notice(page, "<b>bold</b>")


@pytest.mark.slow
def test_an_action_that_still_runs_says_so(site, rooms):
    rooms.load(cancel_seconds=3)
    with site.plugin("define( 'SELU_BRIDGE_WAIT_SECONDS', 1 );"):
        page = send_form(site, "clerk", rooms.url(do=1), "run", asked=1, **{"row[number]": 1})
    assert "This is still running" in page.text

"""What staff who are no administrators do in a view, in a browser."""

import re

import pytest
from playwright.sync_api import expect

from support.screens import expect_notice, press

PHONE = {"width": 375, "height": 700}


def follow(page, name):
    with page.expect_navigation():
        page.locator(".selu-bridge").get_by_role("link", name=name, exact=True).click()


def expect_titles(page, *titles):
    expect(page.locator(".selu-bridge-entry strong, .is-title bdi")).to_have_text(list(titles))


def test_the_calendar_shows_a_day_and_a_week(rooms, tab):
    page, before = tab("clerk"), rooms.states("show-plan")
    page.goto(rooms.url())
    expect(page.get_by_role("columnheader")).to_have_text(["Time", "Garden", "Library", "Loft"])
    expect_titles(page, "Board", "Chess", "Choir")
    expect(page.get_by_text("Continues until 1:30 pm")).to_have_count(2)
    expect(page.get_by_role("link", name="+49")).to_have_attribute("href", "tel:+4930123456")
    expect(page.get_by_text("The heating is broken.")).to_be_visible()
    expect(page.get_by_role("link", name=re.compile(": Chess"))).to_have_text(["Cancel"])

    follow(page, "Next day")
    expect(page.get_by_text("There is nothing on this day.")).to_be_visible()
    follow(page, "Week")
    expect_titles(page, "Board", "Choir", "Chess", "Yoga")
    expect(page.get_by_role("rowheader", name="Sunday")).to_contain_text("Closed")
    follow(page, "Thursday March 6, 2031")
    expect_titles(page, "Yoga")
    assert rooms.states("show-plan") == before + ["done"] * 4


@pytest.mark.slow
def test_a_refused_move_keeps_the_form_and_cancelling_asks_first_on_a_phone(rooms, tab):
    page = tab("clerk")
    page.set_viewport_size(PHONE)
    page.goto(rooms.url())
    follow(page, "Move: Board")
    expect(page.get_by_label("Time")).to_have_value("09:00")
    page.get_by_label("Time").fill("09:30")
    page.get_by_label("Room").select_option(label="Library")
    press(page, "Move")
    expect_notice(page, re.compile(r"09:30 is taken\.(Dismiss.*)?$"))
    expect(page.get_by_label("Room")).to_have_value("2")
    page.get_by_label("Time").fill("15:00")
    press(page, "Move")
    expect_notice(page, "Moved Board to 15:00.")
    expect_titles(page, "Chess", "Choir", "Board")

    follow(page, "Cancel: Choir")
    question = page.url
    assert rooms.states("cancel") == []
    press(page, "Confirm")
    expect_titles(page, "Chess", "Board")
    page.goto(question)
    expect(page.get_by_text("This entry has changed or is gone.")).to_be_visible()


@pytest.mark.slow
def test_fields_are_converted_and_a_repeat_is_said(rooms, tab):
    page = tab("clerk")

    def reserve(seats):
        page.goto(rooms.url())
        follow(page, "Reserve")
        for label, text in {"Name": "007", "Time": "16:00", "Seats": seats}.items():
            page.get_by_label(label, exact=True).fill(text)
        page.get_by_label("Layout").select_option("Rows")
        page.get_by_label("Coffee").check()
        press(page, "Reserve")

    reserve("many")
    expect_notice(page, "“Seats” must be a number")
    expect(page.get_by_label("Coffee")).to_be_checked()
    page.get_by_label("Seats").fill(" 08 ")
    press(page, "Reserve")
    sent = '"coffee": true, "date": "2031-03-04", "layout": "Rows", "seats": 8, "time": "16:00"'
    expect_notice(page, f'{{{sent}, "title": "007"}}')
    reserve("8")
    expect_notice(page, "nothing was done again")


def test_the_table_filters(rooms, tab):
    page = tab("clerk")
    page.goto(rooms.url(view="all", **{"filter[flagged]": 1}))
    expect_titles(page, "Chess")
    expect(page.get_by_role("cell", name="Tue, March 4, 2031")).to_be_visible()
    page.get_by_label("Room").select_option(label="Loft")
    press(page, "Show")
    expect(page.get_by_text("Nothing matches")).to_be_visible()
    rooms.load()
    follow(page, "Clear filters")
    expect(page.get_by_text("There is nothing here yet.")).to_be_visible()


@pytest.mark.parametrize("who", ["caller", pytest.param("staff", marks=pytest.mark.slow)])
def test_a_call_that_needs_confirmation_is_confirmed_once_in_the_view(rooms, tab, who):
    rooms.rule("cancel", confirm=who)
    page = tab("clerk")
    page.goto(rooms.url())
    press(page, "Cancel: Board")
    expect(page.get_by_role("heading", name="Cancel: Board")).to_be_visible()
    press(page, "Decline")
    expect_notice(page, "Nothing was done")
    press(page, "Cancel: Board")
    press(page, "Confirm")
    expect_notice(page, "Cancelled 1.")
    expect_titles(page, "Chess", "Choir")

    rooms.rule("cancel", confirm="none")
    press(page, "Cancel: Choir")
    expect(page.get_by_text("Are you sure?")).to_be_visible()
    assert rooms.states("cancel") == ["declined", "done"]


@pytest.mark.slow
def test_a_confirmed_call_that_fails_returns_to_its_form(rooms, tab):
    rooms.rule("move", confirm="caller")
    page = tab("clerk")
    page.goto(rooms.url())
    follow(page, "Move: Board")
    page.get_by_label("Time").fill("11:00")
    press(page, "Move")
    press(page, "Confirm")
    expect_notice(page, "11:00 is taken.")
    expect(page.get_by_label("Time")).to_have_value("11:00")
    page.get_by_label("Time").fill("08:00")
    press(page, "Move")
    press(page, "Confirm")
    expect_notice(page, "Moved Board to 08:00.")


@pytest.mark.slow
def test_long_texts_fit_a_phone(rooms, tab):
    long = "W" * 300
    row = {"number": 1, "date": "2031-03-04", "time": "09:00", "room": 1}
    rooms.load(rows=[row | dict.fromkeys(("title", "note", "phone", "warning"), long)])
    page = tab("clerk")
    page.set_viewport_size(PHONE)
    for query in ({}, {"span": "week"}, {"view": "all"}, {"do": 2}):
        page.goto(rooms.url(**query))
        expect(page.locator("html")).to_have_js_property("scrollWidth", PHONE["width"])

"""A shop's owner, a customer and a mechanic use the workshop on a real site."""

import datetime as dt
import re

import pytest
from playwright.sync_api import expect

from support.capabilities import future_date
from support.screens import expect_notice, press, screen

SETTINGS = screen("capabilities", capability="bike-workshop", tab="settings")
FOR_CUSTOMERS = ("book-appointment", "move-appointment", "list-appointments", "free-slots")
SATURDAY = dt.date.fromisoformat(future_date("Sat"))
PRIVACY = "return apply_filters( $values['hook'], [] )['selu-bridge-of-bike-workshop']['callback']( 'customer@shop.example', 1 );"


@pytest.fixture
def shop(site):
    """With an empty diary."""
    site.become_a_new_site()
    site.admin("POST", "/sync")
    site.release(*(f"bike-workshop/{tool}" for tool in FOR_CUSTOMERS))
    site.take_mail()
    return site


def book(site, **changes):
    wish = {"date": str(SATURDAY), "time": "16:00", "name": "Ada", "service": "brake_service"}
    return site.call("customer", "bike-workshop__book_appointment", wish | changes).json()


def own_bookings(site):
    return site.result("customer", "bike-workshop__list_appointments")["appointments"]


def test_on_a_german_site_an_approval_says_what_will_happen_and_a_monday_gets_none(shop):
    shop.release("bike-workshop/book-appointment", confirm="staff")
    words = rf"Bremsenservice am Samstag, {SATURDAY.day}\. \w+, 16:00 Uhr"
    with shop.plugin("add_filter( 'locale', fn () => 'de_DE' );"):
        shop.admin("POST", "/sync")
        monday = book(shop, date=future_date("Mon"))
        page = shop.logged_in("admin").get(book(shop)["pending"]["url"]).text
    [mail] = shop.take_mail()

    assert (monday["data"]["ran"], "geschlossen" in monday["message"]) == ("no", True)
    assert re.search(f"Termin buchen.*{words}", page, re.DOTALL)
    assert re.search(f"{words}.*verfällt", mail["message"], re.DOTALL)


def test_descriptions_follow_the_settings_and_hold_no_tool(shop):
    services = [{"name": "Wash", "duration": "0,5 Std", "price": "9 €"}]
    shop.configure(
        "bike-workshop",
        "settings",
        {"opens_at": "8", "closed_on": ["Sunday"], "services": services},
    )
    tools = {
        tool["name"]: tool["description"]
        for tool in shop.ours("customer", "GET", "/tools").json()["tools"]
    }

    assert (
        "Wash (Duration: 30 min, Price: 9 €). Open 08:00 to 17:00, closed on Sunday and on"
        in tools["bike-workshop__book_appointment"]
    )


@pytest.mark.slow
def test_the_owner_closes_a_day_and_moves_its_booking_for_the_customer(shop, tab):
    number = book(shop)["result"]["booking_number"]
    shop.release("bike-workshop/show-diary", roles=["administrator"])
    page = tab("admin")
    page.goto(SETTINGS)
    page.get_by_label("Time zone").fill("Berlin")
    page.get_by_label("Holidays").fill("31.2.")
    press(page, "Save settings")
    expect(page.get_by_label("Holidays")).to_have_accessible_description(re.compile("31"))

    page.get_by_label("Holidays").fill(f"{SATURDAY:%d.%m.%Y}")
    press(page, "Save settings")
    expect_notice(page, "• Brake service on Saturday")
    expect(page.get_by_label("Time zone")).to_have_value("Europe/Berlin")
    page.get_by_role("link", name="Show them").click()
    page.get_by_role("link", name=re.compile("^Move")).click()
    page.get_by_label("Day").fill(future_date("Fri"))
    press(page, "Move")
    expect_notice(page, "Moved: Brake service on Friday")

    [booking] = own_bookings(shop)
    booked, moved = shop.take_mail()
    assert (booking["booking_number"], booking["date"]) == (number, future_date("Fri"))
    assert booked["to"] == moved["to"] == "customer@shop.example"
    assert "SEQUENCE:1" in moved["files"]["event.ics"]
    assert book(shop, date=future_date("Fri"))["code"] == "selu_bridge_tool_error"


def test_export_and_erasure_reach_the_diary(shop):
    book(shop, phone="030 1234")
    [item] = shop.php(PRIVACY, hook="wp_privacy_personal_data_exporters")["data"]

    assert {"name": "Phone", "value": "030 1234"} in item["data"]
    assert shop.php(PRIVACY, hook="wp_privacy_personal_data_erasers")["items_removed"]
    assert own_bookings(shop) == []
    [kept] = shop.result("admin", "bike-workshop__list_appointments")["appointments"]
    assert (kept["name"], "phone" in kept) == ("(erased)", False)

"""A site whose address has changed, because it was moved or copied."""

import pytest
from playwright.sync_api import expect

from support.capabilities import future_date
from support.screens import expect_notice, press, screen, send_form

ELSEWHERE = "add_filter( 'selu_bridge_site_address', fn () => 'https://staging.shop.example' );"
BOOKING = {"date": future_date("Thu"), "time": "09:00", "name": "Original", "service": "repair"}


@pytest.fixture(autouse=True)
def booked(site):
    site.become_a_new_site()
    site.release("bike-workshop/book-appointment", "bike-workshop/list-appointments")
    site.result("customer", "bike-workshop__book_appointment", BOOKING)
    yield
    site.become_a_new_site()


def names(site):
    listed = site.result("admin", "bike-workshop__list_appointments")
    return [booking["name"] for booking in listed["appointments"]]


def test_a_copy_makes_no_call_until_asked_and_then_has_its_own_data(site, tab):
    site.release("probe/echo", confirm="staff")
    waiting = site.call("customer", "probe__echo").json()
    with site.plugin(ELSEWHERE):
        paused = site.error("customer", "bike-workshop__book_appointment", BOOKING)
        assert (paused["data"]["ran"], "new address" in paused["message"]) == ("no", True)
        assert site.ours("admin", "POST", "/sync").status_code == 409

        page = tab("admin")
        page.goto("/wp-admin/tools.php")
        page.get_by_role("link", name="Say whether it has moved").click()
        expect(page.get_by_text("is now at staging.shop.example")).to_be_visible()
        page.get_by_label("It is a copy").check()
        press(page, "Continue")
        expect_notice(page, "The tools run again")

        assert names(site) == []
        assert "expired" in site.wait_for_outcome("customer", waiting)["message"]
        assert (
            "repeat" not in site.call("customer", "bike-workshop__book_appointment", BOOKING).json()
        )
        site.result("customer", "bike-workshop__book_appointment", BOOKING | {"time": "10:00"})

    page.goto(screen())
    page.get_by_label("a copy has been put back").check()
    press(page, "Continue")
    assert names(site) == ["Original"]


def test_a_site_that_has_moved_keeps_its_data(site):
    with site.plugin(ELSEWHERE):
        send_form(site, "admin", screen(), "address", answer="moved")

        assert names(site) == ["Original"]


def test_its_id_brings_a_sites_data_back(site):
    noted = site.php("return SeluBridge\\Sidecar\\SiteIdentity::id();")
    assert noted in site.logged_in("admin").get(screen("settings")).text
    site.become_a_new_site()
    assert names(site) == []

    assert (
        "has 36 characters"
        in send_form(site, "admin", screen("settings"), "site", site_id="x").text
    )
    send_form(site, "admin", screen("settings"), "site", site_id=f" {noted.upper()} ")

    assert names(site) == ["Original"]


def test_a_site_that_comes_back_is_told_which_data_each_answer_gives(site, tab):
    site_id = lambda: site.php("return SeluBridge\\Sidecar\\SiteIdentity::stored_id();")
    original = site_id()
    with site.plugin(ELSEWHERE):
        answered = send_form(site, "admin", screen(), "address", answer="copy")
    assert "start with no stored data" in answered.text
    page = tab("admin")
    page.goto(screen())
    expect(page.get_by_label(f"(site ID {original})")).to_have_value("back")
    page.get_by_label(f"at staging.shop.example (site ID {site_id()}). That is not").check()
    press(page, "Continue")

    expect_notice(page, "the stored data that the site had at staging.shop.example")
    expect_notice(page, f"enter the site ID {original}")
    assert names(site) == []

    with site.plugin(ELSEWHERE):
        send_form(site, "admin", screen(), "address", answer="copy")
    send_form(site, "admin", screen(), "address", answer="moved")
    assert f"<li>{original} (127.0.0.1" in site.logged_in("admin").get(screen("settings")).text


def test_the_earlier_id_that_the_last_release_noted_is_offered(site):
    as_it_was = r"""
    $id = SeluBridge\Sidecar\SiteIdentity::id();
    SeluBridge\Support\Options::change( 'selu_bridge_site', fn ( $site ) =>
        [ 'id' => wp_generate_uuid4(), 'address' => bin2hex( 'staging.shop.example' ), 'earlier' => [ $site['address'] => $id ] ] + $site );
    """
    site.php(as_it_was)
    send_form(site, "admin", screen(), "address", answer="back")

    assert names(site) == ["Original"]


def test_a_second_answer_does_not_replace_the_first(site, tab):
    with site.plugin(ELSEWHERE):
        page = tab("admin")
        page.goto(screen())
        send_form(site, "admin", screen(), "address", answer="moved")
        page.get_by_label("It is a copy").check()
        press(page, "Continue")

        expect_notice(page, "Someone else has answered")
        assert names(site) == ["Original"]

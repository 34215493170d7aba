"""The block that tells a customer how to connect, and the way from it to a booking."""

import asyncio
import queue
import re
from concurrent.futures import ThreadPoolExecutor

import pytest
from playwright.sync_api import expect

from selu_bridge.demo.mcp_clients import by_signing_in
from support.capabilities import future_date
from support.screens import MARKUP, press

ADD_PAGE = "return wp_insert_post( [ 'post_type' => 'page', 'post_status' => 'publish', 'post_name' => 'agents', 'post_content' => '<!-- wp:selu-bridge/connect /-->' ] );"
BLOCK = ".wp-block-selu-bridge-connect"

pytestmark = pytest.mark.usefixtures("adapter")


@pytest.fixture(autouse=True)
def _page_with_the_block(site):
    page = site.php(ADD_PAGE)
    yield
    site.php("wp_delete_post( $values['id'], true );", id=page)


def test_a_visitor_gets_a_page_that_can_be_cached_and_other_pages_load_nothing(site, oauth):
    page = site.get("/agents/")

    assert f"<code>{oauth.resource}</code>" in page.text
    assert f"codex mcp add bike-workshop --url {oauth.resource}" in page.text
    assert not {"cache-control", "set-cookie"} & set(page.headers)
    assert "selu-bridge" not in site.get("/hello-world/").text


def test_while_sign_in_is_off_it_says_so_and_agents_can_still_be_disconnected(site, oauth):
    oauth.connect("customer")
    site.admin("POST", "/settings", {"sign_in": False})
    visitor = site.get("/agents/").text

    assert "cannot connect an agent" in visitor
    assert oauth.resource not in visitor
    assert "Set up customer sign-in" in site.logged_in("admin").get("/agents/").text
    assert "Disconnect" in site.logged_in("customer").get("/agents/").text


def test_a_customer_sees_and_disconnects_only_their_own_agents(site, oauth):
    oauth.register(client_name=f"[gallery] {MARKUP}")
    tokens = oauth.connect("customer")
    with oauth.browser("customer") as own, oauth.browser("other_customer") as other:
        page = own.open("/agents/")
        connection = re.search('name="connection" value="(.+?)"', page.text)[1]
        assert "&#91;gallery] &lt;img" in page.text
        assert re.search(r"Signed in as customer@shop.example\. <a [^>]*action=logout", page.text)
        assert "no-store" in page.headers["Cache-Control"]
        assert "You have no connected agent" in other.open("/agents/").text
        assert connection not in site.logged_in("customer").get("/wp-json/wp/v2/pages").text

        oauth.connect("other_customer")
        agents = "wp-login.php?action=selu_bridge_agents"
        assert other.submit(other.open(agents), connection=connection).status_code == 404
        assert own.submit(own.open(agents), connection=connection, _wpnonce="x").status_code == 403
        assert oauth.works(tokens)
        assert "is disconnected" in own.submit(own.open(agents), connection=connection).text
        assert not oauth.works(tokens)


def test_a_stranger_goes_from_the_address_to_a_booking(site, oauth, tab):
    site.release("bike-workshop/book-appointment")
    wish = {"date": future_date("Wed"), "time": "11:00", "name": "Anna", "service": "inspection"}
    opened = queue.Queue()

    async def agent(address):
        async with by_signing_in(address, lambda url: asyncio.to_thread(opened.put, url)) as client:
            return await client.call_tool("bike-workshop__book_appointment", wish)

    shop = tab(None)
    shop.goto("/agents/")
    with ThreadPoolExecutor() as pool, shop.context.browser.new_context() as context:
        booking = pool.submit(asyncio.run, agent(shop.locator(f"{BLOCK} code").first.inner_text()))
        # Not a tab, as it also visits the agent's own address.
        page = context.new_page()
        page.goto(opened.get(timeout=60))
        page.get_by_label("Email address").fill("anna@stranger.example")
        page.get_by_label("Your name").fill("Anna")
        press(page, "Email me a code")
        page.get_by_label("Code").fill(re.search(r"\d{6}", site.take_mail()[-1]["message"])[0])
        press(page, "Sign in")
        expect(page.get_by_text("Book an appointment")).to_be_visible()
        press(page, "Allow")
        assert booking.result(60).structured_content["result"]["time"] == "11:00"

        page.goto(f"{site.url}/agents/")
        expect(page.locator(BLOCK)).to_contain_text("Demo agent (local program)")
        press(page, "Disconnect")
        expect(page.locator(BLOCK)).to_contain_text("The agent is disconnected.")
    assert [call["agent"] for call in site.calls()] == ["Demo agent (local program)"]


@pytest.mark.slow
@pytest.mark.usefixtures("theme")
def test_it_fits_a_phone_and_works_by_keyboard(oauth, tab):
    oauth.register(client_name="W" * 200)
    tokens = oauth.connect("customer")
    page = tab("customer")
    page.context.grant_permissions(["clipboard-read", "clipboard-write"])
    page.set_viewport_size({"width": 320, "height": 600})
    for address in (oauth.authorize_url(), "/wp-login.php?action=selu_bridge_agents", "/agents/"):
        page.goto(address)
        assert page.evaluate("document.documentElement.scrollWidth") <= 320, address

    page.get_by_role("button", name="Copy the address").press("Enter")
    expect(page.get_by_text("Copied.")).to_be_visible()
    assert page.evaluate("navigator.clipboard.readText()") == oauth.resource
    for key in ("Tab", "Tab", "Tab", "Enter", "Tab", "Enter"):
        page.keyboard.press(key)
    expect(page.get_by_text("Copied.")).to_have_count(2)
    assert page.evaluate("navigator.clipboard.readText()").startswith("claude mcp add --transport")
    assert page.evaluate("document.documentElement.scrollWidth") <= 320
    with page.expect_navigation():
        page.get_by_role("button", name="Disconnect").press("Enter")
    assert not oauth.works(tokens)

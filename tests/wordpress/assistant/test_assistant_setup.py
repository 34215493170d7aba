"""How the owner sets the assistant up: in wp-admin, in the editor, by a document and by WP-CLI."""

import pytest
from playwright.sync_api import expect

from support.chat import CONTACT, Chat, looks_for_times
from support.screens import MARKUP, expect_notice, press, screen
from support.scripted_model import model, says
from support.wp_cli import Wp

# The guide's pictures come from wordpress.org.
NO_WELCOME_GUIDE = "update_user_meta( 1, 'wp_persisted_preferences', [ 'core/edit-post' => [ 'welcomeGuide' => false ] ] );"
NO_AI = "add_filter( 'wp_supports_ai', '__return_false' );"


def test_nothing_is_open_until_the_owner_says_so(site):
    site.release("bike-workshop/free-slots")

    assert site.admin("GET", "/settings")["assistant"] is False
    assert {ability["assistant"] for ability in site.admin("GET", "/abilities")["abilities"]} == {
        "off"
    }
    visitor = Chat(site)
    with visitor.http:
        assert (
            visitor.error("send", text="Hello")
            == "Sorry, the assistant is not available right now. Please try again later."
        )


@pytest.mark.usefixtures("chat_page")
def test_a_page_with_the_block_can_be_cached_and_other_pages_load_nothing(site, script):
    site.admin("POST", "/settings", {"assistant_contact": f"[gallery] {MARKUP}"})
    page = site.get("/chat/")
    block = lambda text: text[
        text.index('<section class="selu-bridge-chat"') : text.index("</section>")
    ]

    assert "This is an AI" in page.text
    assert "Your messages go to its model" in page.text
    assert ("<img src=x" in page.text, script.url in page.text) == (False, False)
    assert not {"cache-control", "set-cookie"} & set(page.headers)
    assert block(page.text) == block(site.logged_in("customer").get("/chat/").text)
    assert "selu-bridge" not in site.get("/hello-world/").text


@pytest.mark.usefixtures("chat_page", "adapter")
def test_without_a_model_the_editor_says_why_and_visitors_can_connect_an_agent(site, oauth):
    site.admin("POST", "/settings", {"assistant": True, "assistant_contact": CONTACT})
    page = site.get("/chat/").text
    editor = lambda: site.logged_in("admin").get("/wp-admin/post-new.php?post_type=page").text

    assert (f"<code>{oauth.resource}</code>" in page, CONTACT in page) == (True, True)
    assert ("assistant.js" in page, "Set up the assistant" in page) == (False, False)
    if "wordpress-6.9" in site.stack:
        assert "needs WordPress 7.0 or newer" in editor()
        for tab in ("chat", "model"):
            assert (
                "needs WordPress 7.0"
                in site.logged_in("admin").get(screen("assistant", tab=tab)).text
            )
    else:
        assert "The assistant has no model yet" in editor()
        with site.plugin(NO_AI):
            assert "AI is switched off on this site" in editor()


@pytest.mark.slow
def test_the_editor_previews_the_block_with_what_is_missing(site, script, tab, chat_page):
    site.admin("POST", "/settings", {"assistant": False})
    site.php(NO_WELCOME_GUIDE)
    page = tab("admin")
    canvas = page.frame_locator("[name=editor-canvas]")
    page.goto(f"/wp-admin/post.php?action=edit&post={chat_page}")
    expect(canvas.get_by_text("The assistant is not live yet")).to_be_attached()

    site.admin("POST", "/settings", {"assistant": True})
    page.reload()
    expect(canvas.get_by_text("This is an AI")).to_be_attached()
    expect(canvas.get_by_text("not live yet")).to_have_count(0)


@pytest.mark.usefixtures("chat_page", "ai_client")
def test_the_owner_sets_it_up_tries_it_and_goes_live(site, tab):
    site.release("bike-workshop/free-slots", "bike-workshop/book-appointment")
    page = tab("admin")
    with model([looks_for_times(), says("Saturday is free.")]) as (url, _):
        page.goto(screen())
        page.locator(".selu-bridge-checklist").get_by_role("link", name="Assistant").click()
        page.get_by_role("link", name="Choose a model").click()
        page.get_by_label("Address", exact=True).fill(url)
        press(page, "Save settings")
        expect_notice(page, "Enter both")
        page.get_by_label("name").fill("mock")
        press(page, "Save settings")
        expect(page.get_by_text("No AI provider")).to_have_count(0)

        page.get_by_label("Parts of the assistant").get_by_role("link", name="Tools").click()
        expect(page.get_by_label("Book an appointment").locator("option")).to_have_count(2)
        expect(page.get_by_text("Lists the start times that can still be booked")).to_be_visible()
        page.get_by_label("Free slots").select_option(label="For every visitor")
        press(page, "Save settings")

        page.get_by_role("link", name="Try it and go live").click()
        page.get_by_label("Your message").fill("Saturday?")
        page.keyboard.press("Enter")
        expect(page.get_by_role("log")).to_contain_text("Saturday is free.")
    assert "The chat is not available" in site.get("/chat/").text
    visitor = Chat(site)
    with visitor.http:
        assert "not available" in visitor.error("send", text="Hello")

    page.get_by_label("Contact details").fill(CONTACT)
    page.get_by_label("Let visitors chat").check()
    press(page, "Save settings")
    assert "This is an AI" in site.get("/chat/").text
    assert "The assistant is live.</p>" in site.logged_in("admin").get(screen()).text
    assert site.admin("GET", "/settings")["assistant_contact"] == CONTACT
    assert [call["route"] for call in site.calls()] == ["assistant"]


def test_the_document_carries_the_set_up_and_refuses_what_visitors_cannot_have(
    site, script, sidecar
):
    document = site.admin("GET", "/config")
    site.reset(sidecar)
    site.admin("POST", "/config", document)

    assert site.admin("GET", "/config") == document
    assert site.ability("bike-workshop/free-slots")["assistant"] == "visitors"
    assert site.admin("GET", "/settings")["assistant_base_url"] == script.url

    document["capabilities"]["bike-workshop"]["tools"]["book_appointment"]["assistant"] = "visitors"
    assert (
        "only tools that read" in site.ours("admin", "POST", "/config", document).json()["message"]
    )


def test_wp_cli_sets_it_up_and_shows_the_usage(site, script, chat, tmp_path):
    wp = Wp(site, tmp_path)
    wp("setting update assistant_contact=110 assistant_steps=4")
    wp("tool update bike-workshop/list-appointments --assistant=off")
    assert "one line without spaces" in wp.error("assistant set-key", "two words")
    wp("assistant set-key", "sk-piped\r\n")
    chat().say()

    assert script.asked[0]["key"] == "Bearer sk-piped"
    assert "bike-workshop__list_appointments" not in script.tools()
    assert site.admin("GET", "/settings")["assistant_contact"] == "110"
    assert [(day["messages"], day["budget_spent"]) for day in wp.json("assistant usage")] == [
        (1, False)
    ]
    assert wp.json("assistant models") == []
    wp("assistant delete-key --yes")
    chat().say()
    assert script.asked[1]["key"] == "Bearer none"

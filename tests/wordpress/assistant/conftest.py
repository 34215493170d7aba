"""A live assistant with the workshop's tools and a scripted model."""

from contextlib import ExitStack

import pytest

from support.chat import CONTACT, Chat, Script
from support.scripted_model import model

ADD_PAGE = "return wp_insert_post( [ 'post_type' => 'page', 'post_status' => 'publish', 'post_name' => 'chat', 'post_content' => '<!-- wp:selu-bridge/assistant /-->' ] );"
WRITING = ("book-appointment", "move-appointment", "cancel-appointment", "list-appointments")


@pytest.fixture
def ai_client(site):
    if "wordpress-6.9" in site.stack:
        pytest.skip("needs the AI client of WordPress 7.0")


@pytest.fixture
def script(site, ai_client):
    script = Script()
    with model(script.replies) as (script.url, script.asked):
        site.release("bike-workshop/free-slots", assistant="visitors")
        site.release(*(f"bike-workshop/{name}" for name in WRITING), assistant="signed_in")
        settings = {"assistant_model": "mock", "assistant_base_url": script.url}
        settings |= {"assistant": True, "assistant_contact": CONTACT}
        site.admin("POST", "/settings", settings | {"sign_in": True, "sign_up": True})
        yield script


@pytest.fixture
def empty_diary(site):
    site.become_a_new_site()
    site.admin("POST", "/sync")


@pytest.fixture
def chat(site, script):
    """Opens a browser's chat, as a user or as a visitor."""
    with ExitStack() as stack:

        def chat(user=None):
            opened = Chat(site, user)
            stack.callback(opened.http.close)
            return opened

        yield chat


@pytest.fixture
def chat_page(site):
    page = site.php(ADD_PAGE)
    yield page
    site.php("wp_delete_post( $values['id'], true );", id=page)

"""The owner's switches, list of connections and connection test for sign-in."""

import pytest
from playwright.sync_api import expect

from support.screens import MARKUP, expect_notice, press, screen, send_form

FINDINGS = "#selu-bridge-findings"
# The editor's guide loads a picture from wordpress.org.
NO_GUIDE = "add_filter( 'get_user_metadata', fn ( $v, $u, $key ) => 'wp_persisted_preferences' === $key ? [ [ 'core/edit-post' => [ 'welcomeGuide' => false ], 'core' => [ 'enableChoosePatternModal' => false ] ] ] : $v, 10, 3 );"


def answers(part, status, body):
    """A plugin that stands for something in front of the site."""
    return f"if ( str_contains( $_SERVER['REQUEST_URI'], '{part}' ) ) {{ http_response_code( {status} ); exit( '{body}' ); }}"


def test_the_checklist_leads_to_both_switches(site, tab):
    page = tab("admin")
    page.goto(screen())
    page.locator(".selu-bridge-checklist").get_by_role("link", name="Customer sign-in").click()
    role = page.get_by_label("Role of new accounts")
    expect(role.locator("option")).to_have_text(["Subscriber", "Customer"])
    page.get_by_label("Let people connect").check()
    page.get_by_label("Make an account").check()
    role.select_option("subscriber")
    press(page, "Save settings")

    expect(page.get_by_text("No tool is released for the role Subscriber")).to_be_visible()
    chosen = {"sign_in": True, "sign_up": True, "sign_up_role": "subscriber"}
    assert site.admin("GET", "/settings").items() >= chosen.items()
    overview = site.logged_in("admin").get(screen()).text
    assert "new customers get an account. No published page has its block" in overview


def test_the_owner_finds_and_disconnects_an_agent(site, oauth, tab):
    kept = oauth.connect("customer")
    oauth.register(client_name=f"Grüße {MARKUP}")
    ended = oauth.connect("other_customer")
    page = tab("admin")
    page.goto(screen("sign-in"))
    rows = page.locator("#the-list tr")
    expect(rows).to_have_count(2)
    for search in ("other_customer@shop", "Grüße"):
        page.get_by_role("searchbox").fill(search)
        with page.expect_navigation():
            page.keyboard.press("Enter")
        expect(rows).to_contain_text([f"Grüße {MARKUP} (agent.example)"])
        expect(rows).to_have_count(1)
    press(page, "Disconnect")

    expect_notice(page, "The agent is disconnected.")
    assert (oauth.works(kept), oauth.works(ended)) == (True, False)
    assert "incomplete" in send_form(site, "admin", screen("sign-in"), "disconnect").text


@pytest.mark.slow
@pytest.mark.usefixtures("adapter")
def test_one_button_makes_a_page_whose_block_the_editor_shows(site, oauth, tab):
    page = tab("admin")
    with site.plugin(NO_GUIDE):
        page.goto(screen("sign-in"))
        press(page, "Create a page with it")
        editor = page.frame_locator("[name=editor-canvas]")
        expect(editor.get_by_text(oauth.resource, exact=True)).to_be_visible()
    created = page.url.split("post=")[1].split("&")[0]

    assert "Edit the page that has it" in site.logged_in("admin").get(screen("sign-in")).text
    site.php("wp_delete_post( $values['id'], true );", id=created)


@pytest.mark.slow
@pytest.mark.usefixtures("adapter", "oauth")
def test_the_connection_test_walks_discovery_and_names_each_remedy(site, tab):
    faults = {
        answers("/.well-known/oauth-authorization-server", 200, "<title>Home</title>"): "Something else answers at",
        answers("/.well-known/oauth-authorization-server", 200, '{"issuer":"https://a.example"}'): "answer it with 404",
        answers("/.well-known/", 403, "No dot files"): "oauth/.well-known/openid-configuration. Exempt it",
        answers("/oauth/resource", 200, '{"resource":"http://10.0.0.5/mcp"}'): "pass on the public host name",
        answers("/oauth/token", 403, "<title>Blocked</title>"): "HTTP 403, from “nginx",
        answers("redirect_uri=http", 403, "No addresses in queries"): "oauth/authorize?client_id",
        answers("wp-login.php", 404, "Hidden"): "Customers do not reach the sign-in page",
        "add_filter( 'rest_pre_serve_request', function ( $served ) { header_remove( 'WWW-Authenticate' ); return $served; } );": "WWW-Authenticate is missing",
    }  # fmt: skip
    page = tab("admin")
    page.goto(screen("sign-in"))
    run = page.get_by_role("button", name="Test the connection").click
    for plugin, remedy in faults.items():
        with site.plugin(plugin):
            run()
            expect(page.locator(f"{FINDINGS} .notice-error")).to_contain_text(remedy)

    page.route("**/mcp/selu-bridge", lambda route: route.continue_(headers={"content-type": "application/json"}))  # fmt: skip
    run()
    expect(page.locator(f"{FINDINGS} .notice-error")).to_contain_text("Tokens do not reach")
    page.unroute_all()
    for plugin in ("", answers("/.well-known/oauth-", 404, "The host keeps it")):
        with site.plugin(plugin):
            run()
            expect(page.get_by_text("Customers reach the sign-in page")).to_be_visible()
            expect(page.locator(f"{FINDINGS} .notice-error")).to_have_count(0)

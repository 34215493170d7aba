"""The authorization request, and the page on which a user agrees."""

import base64
import html

from support.oauth import CALLBACK, bearer, returned
from support.screens import MARKUP


def test_the_page_says_who_asks_where_it_returns_and_what_it_can_do(site, oauth):
    site.release("bike-workshop/free-slots", "bike-workshop/cancel-appointment")
    site.release("bike-workshop/book-appointment", confirm="caller")
    site.release("bike-workshop/week-load", roles=["administrator"])
    oauth.register(client_name=f"{MARKUP}\u202e", redirect_uris=[CALLBACK, "http://localhost/"])
    page = oauth.consent_page("customer")
    text = html.unescape(page.text)

    assert "<img" not in page.text
    assert f"<bdi>{MARKUP}\\u202e</bdi>" in text
    assert "<bdi>agent.example</bdi>" in text
    for power, tool in [
        ("It can look up", "Free slots"),
        ("without asking you", "Cancel an appointment"),
        ("when you approve it", "Book an appointment"),
    ]:
        assert tool in text.split(power)[1].split("</ul>")[0]
    for absent in ("Week load", "Any program on this device", "You are staff"):
        assert absent not in text
    assert page.headers["X-Frame-Options"] == "DENY"
    assert "frame-ancestors 'none'" in page.headers["Content-Security-Policy"]
    assert "no-store" in page.headers["Cache-Control"]

    local = oauth.consent_page("admin", redirect_uri="http://localhost:5/").text
    assert "Any program on this device" in local
    assert "You are staff" in local


def test_either_answer_carries_the_state_and_the_issuer(oauth):
    oauth.register(redirect_uris=[f"{CALLBACK}?own=1"])
    common = {"own": "1", "state": "a b&c", "iss": oauth.issuer}
    allowed = returned(oauth.decide("customer", redirect_uri=None, scope="openid", resource=None))
    denied = returned(oauth.decide("customer", "deny", redirect_uri=None))

    assert allowed == common | {"code": allowed["code"]}
    assert denied.items() >= (common | {"error": "access_denied"}).items()
    assert "code" not in denied


def test_a_faulty_request_goes_back_to_its_client_with_the_cause(oauth):
    local = "http://localhost/callback"
    oauth.register(redirect_uris=[local])
    for change, error in [
        ({"code_challenge": None}, "invalid_request"),
        ({"code_challenge_method": "plain"}, "invalid_request"),
        ({"code_challenge_method": None}, "invalid_request"),
        ({"response_type": "token"}, "unsupported_response_type"),
        ({"resource": "https://other.example/mcp"}, "invalid_target"),
        ({"scope": ["a", "b"]}, "invalid_request"),
    ]:
        answer = returned(oauth.consent_page("customer", redirect_uri=local, **change))
        assert (answer["error"], answer["state"], answer["iss"]) == (error, "a b&c", oauth.issuer)


def test_nobody_is_redirected_to_an_unknown_address_or_to_a_website_without_a_click(oauth):
    for change in (
        {"client_id": "unknown"},
        {"client_id": MARKUP},
        {"redirect_uri": "https://other.example/"},
        {"redirect_uri": f"{CALLBACK}/../more"},
        {"redirect_uri": [CALLBACK, "https://other.example/"]},
    ):
        page = oauth.consent_page("customer", **change)
        assert (page.status_code, "cannot be connected" in page.text) == (400, True), change

    for user in (None, "customer"):
        page = oauth.consent_page(user, code_challenge=None)
        assert (page.status_code, "Go back to agent.example" in page.text) == (400, True)
    assert "at most 2200 bytes" in oauth.consent_page(None, state="a" * 3000).text


def test_a_request_that_would_come_back_too_long_or_cut_is_refused(oauth):
    address = oauth.authorize_url(state=None) + "&state="
    query = address.partition("?")[2] + "a" * 2200
    packed = base64.urlsafe_b64encode(query.encode()).decode()
    with oauth.browser("customer") as browser:
        for url in (
            address + "/" * 734,
            f"wp-login.php?action=selu_bridge_consent&request={packed}",
        ):
            page = browser.open(url)
            assert (page.status_code, "at most 2200 bytes" in page.text) == (400, True)
        longest = browser.submit(browser.open(address + "/" * 733), decision="allow")
    assert returned(longest)["state"] == "/" * 733


def test_a_long_state_survives_the_sign_in(oauth):
    state = "%" * 600
    with oauth.browser(None) as browser:
        page = browser.sign_in("customer@shop.example", at=oauth.authorize_url(state=state))
        assert returned(browser.submit(page, decision="allow"))["state"] == state


def test_only_the_users_own_click_on_this_page_agrees(site, oauth):
    headers = bearer(oauth.connect("admin"))
    password = ("admin", site.users["admin"].app_password)
    with oauth.browser("admin") as own, oauth.browser("customer") as other:
        page = own.open(oauth.authorize_url())
        another_request = own.open(oauth.authorize_url(state="other"))
        nonce = another_request.text.split('name="_wpnonce" value="')[1][:10]

        assert own.submit(page, decision="allow", _wpnonce=nonce).status_code == 403
        assert other.submit(page, decision="allow").status_code == 403
        assert own.open(f"{page.url}&decision=allow").status_code == 200
    for login in ({"headers": headers}, {"auth": password}):
        answer = oauth.http.post(page.url, data={"decision": "allow"}, **login)
        assert "selu_bridge_sign_in" in answer.headers["Location"]

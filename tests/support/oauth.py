"""An OAuth client whose every parameter a test can change, and a customer who signs in by mail."""

import base64
import hashlib
import re
import secrets

import httpx

from selu_bridge.demo.browser import Browser

CALLBACK = "https://agent.example/callback"
ISSUER = "/wp-json/selu-bridge/oauth"
HELLO = {
    "jsonrpc": "2.0", "id": 1, "method": "initialize",
    "params": {"protocolVersion": "2025-06-18", "capabilities": {}, "clientInfo": {"name": "t", "version": "1"}},
}  # fmt: skip


def bearer(tokens):
    return {"Authorization": f"Bearer {tokens['access_token']}"}


def without_none(values):
    return {name: value for name, value in values.items() if value is not None}


def returned(response):
    """The parameters with which the response sends the user back to the client."""
    assert response.status_code == 303, response.text
    return dict(httpx.URL(response.headers["Location"]).params)


def later(site, seconds):
    """Moves the clock of the plugin's sign-in code ahead, for the length of a block."""
    clock = f"function time() {{ return \\time() + {seconds}; }}"
    spaces = ("Auth", "Calls", "OAuth", "Support")
    return site.plugin(" ".join(f"namespace SeluBridge\\{name} {{ {clock} }}" for name in spaces))


class Visitor(Browser):
    """A browser that follows redirects only within the site, so it never contacts a client."""

    def __init__(self, site, url=None, **options):
        self.site = site
        self.http = httpx.Client(base_url=url or site.url, timeout=90, trust_env=False, **options)

    def follow(self, response):
        while response.is_redirect and response.headers["Location"].startswith(
            str(self.http.base_url)
        ):
            response = self.http.send(response.next_request)
        return response

    def open(self, url):
        return self.follow(self.http.get(url))

    def submit(self, page, **fields):
        return self.follow(super().submit(page, **fields))

    def ask_for_code(self, email, name="", at="wp-login.php?action=selu_bridge_sign_in"):
        """Returns the next page and the mailed code, which is None if there was none."""
        page = self.submit(self.open(at), email=email, name=name)
        code = re.search(r"^\d{6,}$", "".join(m["message"] for m in self.site.take_mail()), re.M)
        return page, code and code[0]

    def sign_in(self, email, name="", **where):
        page, code = self.ask_for_code(email, name, **where)
        assert code, page.text
        return self.submit(page, code=code)

    def is_signed_in(self):
        return any(name.startswith("wordpress_logged_in") for name in self.http.cookies)


class OAuth:
    """Registers on first use, unless `client_id` is set."""

    def __init__(self, site, url=None):
        self.site = site
        self.url = url or site.url
        self.issuer = self.url + ISSUER
        self.resource = f"{self.url}/wp-json/mcp/selu-bridge"
        self.http = httpx.Client(timeout=90, trust_env=False)
        self.verifier = secrets.token_urlsafe(32)
        self.client_id = None

    def register(self, **metadata):
        metadata = {"client_name": "Test agent", "redirect_uris": [CALLBACK]} | metadata
        response = self.http.post(f"{self.issuer}/register", json=without_none(metadata))
        self.client_id = response.json().get("client_id")
        return response

    def authorize_url(self, **changes):
        if not self.client_id:
            self.register().raise_for_status()
        digest = hashlib.sha256(self.verifier.encode()).digest()
        values = {
            "response_type": "code",
            "client_id": self.client_id,
            "redirect_uri": CALLBACK,
            "code_challenge": base64.urlsafe_b64encode(digest).decode().rstrip("="),
            "code_challenge_method": "S256",
            "state": "a b&c",
            "resource": self.resource,
        }
        return str(httpx.URL(f"{self.issuer}/authorize", params=without_none(values | changes)))

    def browser(self, user):
        return Visitor(self.site, cookies=self.site.logged_in(user).cookies if user else None)

    def consent_page(self, user, **changes):
        with self.browser(user) as browser:
            return browser.open(self.authorize_url(**changes))

    def decide(self, user, decision="allow", **changes):
        with self.browser(user) as browser:
            return browser.submit(browser.open(self.authorize_url(**changes)), decision=decision)

    def code(self, user, **changes):
        return returned(self.decide(user, **changes))["code"]

    def post(self, endpoint, **form):
        form = without_none({"client_id": self.client_id} | form)
        return self.http.post(f"{self.issuer}/{endpoint}", data=form)

    def exchange(self, code, **changes):
        form = {"code_verifier": self.verifier, "redirect_uri": CALLBACK, "resource": self.resource}
        return self.post("token", grant_type="authorization_code", code=code, **form | changes)

    def refresh(self, tokens, **changes):
        token = tokens["refresh_token"]
        return self.post("token", grant_type="refresh_token", refresh_token=token, **changes)

    def connect(self, user):
        return self.exchange(self.code(user)).raise_for_status().json()

    def call(self, tokens, tool, arguments=None):
        url = f"{self.url}/wp-json/selu-bridge/v1/tools/{tool}"
        return self.http.post(url, json=arguments or {}, headers=bearer(tokens))

    def works(self, tokens):
        url = f"{self.url}/wp-json/selu-bridge/v1/tools"
        response = self.http.get(url, headers=bearer(tokens))
        assert response.status_code in (200, 401), response.text
        return response.is_success

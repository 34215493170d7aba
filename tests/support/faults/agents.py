"""A customer's agent: how it logs in, by which route it calls, and what it makes of an answer."""

import contextlib
import re
import time
from dataclasses import dataclass, field

import httpx

from selu_bridge.core.errors import BridgeError
from support.oauth import HELLO, OAuth, bearer

# MCP has no error codes, so an agent learns it from the message's last sentence.
_RAN = {"The tool did not run.": "no", "The tool ran": "yes"}


@dataclass
class Answer:
    # Also "maybe" if no answer came.
    ran: str = "maybe"
    result: dict | None = None
    message: str = ""
    pending_id: str = ""


@dataclass(eq=False)
class Connection:
    """One consent. Its agent goes on using it until the site refuses it."""

    tokens: dict = field(repr=False)
    # When the site acknowledged its revocation.
    revoked_at: float | None = None
    refreshes: int = 0


class Agent:
    """Logs in with a password, or with `client_id` by OAuth."""

    def __init__(self, site, user, client_id, over_mcp):
        self.connection = None
        self.connections = []
        self._site, self._user, self._over_mcp = site, user, over_mcp
        self._oauth = OAuth(site)
        self._oauth.client_id = client_id
        self._password = None if client_id else (user, site.users[user].app_password)
        self.http = self._oauth.http
        self._session = None

    def get_ready(self):
        """Connects and opens an MCP session, if that is needed. False while the site is down."""
        with contextlib.suppress(
            httpx.HTTPError, BridgeError, AssertionError, KeyError, ValueError
        ):
            if not (self._password or self.connection):
                self.connection = Connection(self._oauth.connect(self._user))
                self.connections.append(self.connection)
            if self._over_mcp and not self._session:
                self._session = self._post(self._site.mcp_url, HELLO).headers["Mcp-Session-Id"]
            return True
        return False

    def refresh(self):
        with contextlib.suppress(httpx.HTTPError, ValueError):
            answer = self._oauth.refresh(self.connection.tokens).raise_for_status()
            self.connection.tokens = answer.json()
            self.connection.refreshes += 1

    def revoke(self, connection):
        with contextlib.suppress(httpx.HTTPError, ValueError):
            answer = self._oauth.post("revoke", token=connection.tokens["refresh_token"])
            if answer.raise_for_status().json() == {}:
                connection.revoked_at = connection.revoked_at or time.time()

    def call(self, tool, arguments, timeout=90):
        url, body = f"{self._site.url}/wp-json/selu-bridge/v1/tools/{tool}", arguments
        if self._over_mcp:
            request = {"method": "tools/call", "params": {"name": tool, "arguments": arguments}}
            url, body = self._site.mcp_url, HELLO | request
        try:
            response = self._post(url, body, timeout)
            return Answer("no") if response.status_code == 401 else self._read(response.json())
        except httpx.HTTPError as error:
            return Answer(message=f"No answer: {type(error).__name__}")
        except ValueError:
            page = re.sub(r"(?s)<style.*?</style>|<.*?>", " ", response.text)
            return Answer(message=f"No answer, but a page: {' '.join(page.split())[:200]}")

    def _post(self, url, body, timeout=90):
        headers = bearer(self.connection.tokens) if self.connection else {}
        headers |= {"Mcp-Session-Id": self._session} if self._session else {}
        response = self.http.post(
            url, json=body, headers=headers, auth=self._password, timeout=timeout
        )
        if response.status_code in (401, 404):
            self._session = None
        if response.status_code == 401:
            self.connection = None
        return response

    def _read(self, body):
        if self._over_mcp and "result" in body:
            inner = body["result"]
            body = inner.get("structuredContent") or {"message": inner["content"][0]["text"]}
        if "result" in body:
            return Answer("yes", body["result"])
        if "pending" in body:
            return Answer(pending_id=body["pending"]["id"])
        message = body.get("message") or str(body)
        last = message.splitlines()[-1]
        ran = next((ran for words, ran in _RAN.items() if last.startswith(words)), "maybe")
        # After a lost connection, the error names the call to ask about.
        hint = re.search(r"with the id (\S+) tells", message)
        return Answer(ran, None, message, hint[1] if hint else "")

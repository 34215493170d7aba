"""An HTTP client for the plugin's REST routes."""

import json
import re
import ssl
from typing import Any, Self
from urllib.parse import quote

import httpx

from selu_bridge.agent.responses import find_json, status_of, what_answered
from selu_bridge.core import jsontext
from selu_bridge.core.errors import BridgeError

# PHP gives up on the sidecar well before this.
_TIMEOUT = httpx.Timeout(60, connect=10)
_STRING = re.compile(r'"(?:[^"\\]++|\\.)*+"')
_LOGIN_ADVICE = (
    "WordPress did not accept the login. Check the user and the application password, that the "
    "site uses HTTPS or is marked local, and that no proxy drops the Authorization header."
)


class SiteError(BridgeError):
    """A failed request to the site, with WordPress's error code if it gave one."""

    def __init__(self, message: str, code: str = "") -> None:
        super().__init__(message)
        self.code = code


class WordPress:
    """A connection to one site, logged in as one user."""

    def __init__(self, site: str, user: str, password: str) -> None:
        try:
            self._site = httpx.URL(site.strip().rstrip("/") + "/")
        except httpx.InvalidURL as error:
            raise BridgeError(f"{site!r} is not an address: {error}.") from error
        if self._site.scheme not in ("http", "https") or not self._site.host:
            raise BridgeError(f"{site!r} is not a site's address. Start it with https://.")
        self._http = httpx.AsyncClient(
            auth=(user, password),
            timeout=_TIMEOUT,
            verify=ssl.create_default_context(),
            # Bypass any proxy for the loopback, which a proxy cannot reach.
            trust_env=self._site.host not in ("127.0.0.1", "localhost", "::1"),
        )

    async def __aenter__(self) -> Self:
        return self

    async def __aexit__(self, *_error: object) -> None:
        await self._http.aclose()

    async def call(self, name: str, arguments: jsontext.JsonObject) -> tuple[Any, str]:
        """Runs a tool. Returns the decoded answer, and its text, in which no number is rounded."""
        response = await self._send("POST", f"/tools/{quote(name, safe='')}", arguments)
        answer, text = self._read(response)
        return answer, _unescaped(text)

    async def request(self, method: str, route: str, body: object = None) -> Any:
        return self._read(await self._send(method, route, body))[0]

    async def _send(self, method: str, route: str, body: object) -> httpx.Response:
        try:
            content = None if body is None else jsontext.encode(body)
        except ValueError as error:
            raise SiteError(f"The arguments are not JSON: {error}. Nothing ran.") from error
        try:
            # rest_route works whatever the site's permalinks are.
            return await self._http.request(
                method,
                self._site,
                params={"rest_route": f"/selu-bridge/v1{route}"},
                content=content,
                headers={"Content-Type": "application/json", "Selu-Bridge-Via": "mcp"},
            )
        except (httpx.ConnectError, httpx.ConnectTimeout) as error:
            raise SiteError(f"Cannot reach {self._site}: {error}. Nothing ran.") from error
        except httpx.HTTPError as error:
            raise SiteError(
                f"{self._site} gave no answer ({type(error).__name__}). A tool may have run, so "
                "check before you repeat the call."
            ) from error

    def _read(self, response: httpx.Response) -> tuple[Any, str]:
        if response.is_redirect:
            # Not followed: it would carry the password to wherever it points.
            target = response.headers.get("Location", "").partition("?")[0]
            raise SiteError(f"{self._site} redirects to {target}. Use the site's final address.")
        try:
            answer, text = find_json(response.text)
        except ValueError:
            raise SiteError(f"{self._site}: {what_answered(response)}") from None
        status = status_of(response, answer)
        if httpx.codes.is_success(status):
            return answer, text
        match answer:
            case {"code": "rest_no_route" as code}:
                raise SiteError(f"The Selu Bridge plugin is not active on {self._site}.", code)
            case {"code": str(code), "message": str(message)}:
                raise SiteError(_LOGIN_ADVICE if status == 401 else message, code)
        raise SiteError(f"{self._site}: {what_answered(response)}")


def _unescaped(text: str) -> str:
    """Removes WordPress's escapes of slashes and non-ASCII letters, which cost a model tokens."""
    return _STRING.sub(lambda found: json.dumps(json.loads(found[0]), ensure_ascii=False), text)

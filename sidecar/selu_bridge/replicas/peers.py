"""The client for the other replicas. It uses aiohttp, which takes a third of httpx's time."""

from collections.abc import AsyncIterator
from contextlib import AbstractAsyncContextManager

import aiohttp
from starlette.requests import Request
from yarl import URL

from selu_bridge.state.replicas import Replica
from selu_bridge.state.serving import ListenInfo

# A request with this header is never forwarded again.
FORWARDED = "selu-bridge-forwarded"
NOTHING_WAS_SENT = (aiohttp.ClientConnectorError, aiohttp.ConnectionTimeoutError)
# How long an idle connection, or a replica's address, is used again. It is short, because only a
# failure to connect proves that nothing was sent, and a lost replica's address goes to other pods.
TRUST_SECONDS = 1
_PASSED_ON = ("authorization", "content-type")
_CONNECT_SECONDS = 2


class Peers:
    """Passes a request on to another replica."""

    def __init__(self, own: ListenInfo) -> None:
        self._own = own
        self._trust = own.trust()
        self._session: aiohttp.ClientSession | None = None

    def ask(
        self,
        replica: Replica,
        request: Request,
        body: bytes | AsyncIterator[bytes] | None = None,
        timeout: float | None = None,
    ) -> AbstractAsyncContextManager[aiohttp.ClientResponse]:
        base = self._own.model_copy(update={"port": replica.port}).url_at(replica.host)
        path, query = (request.scope[key].decode("latin-1") for key in ("raw_path", "query_string"))
        headers = {name: request.headers[name] for name in _PASSED_ON if name in request.headers}
        self._session = self._session or aiohttp.ClientSession(
            connector=aiohttp.TCPConnector(
                limit=0, keepalive_timeout=TRUST_SECONDS, ssl=self._trust
            ),
            cookie_jar=aiohttp.DummyCookieJar(),
        )
        return self._session.request(
            request.method,
            URL(f"{base}{path}?{query}", encoded=True),
            headers=headers | {FORWARDED: "1"},
            data=body,
            timeout=aiohttp.ClientTimeout(sock_connect=_CONNECT_SECONDS, sock_read=timeout),
            allow_redirects=False,
        )

    async def close(self) -> None:
        if session := self._session:
            self._session = None
            await session.close()

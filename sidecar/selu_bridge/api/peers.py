"""Sends a request on to another replica. By aiohttp, which takes a third of httpx's time for it."""

from collections.abc import AsyncIterator
from contextlib import asynccontextmanager

import aiohttp
from starlette.requests import Request
from yarl import URL

from selu_bridge.replicas import Replica
from selu_bridge.serving import Serving

# A request that has it is answered on the spot, if only with MISDIRECTED.
FORWARDED = "selu-bridge-forwarded"
MISDIRECTED = 421
NOTHING_WAS_SENT = (aiohttp.ClientConnectorError, aiohttp.ConnectionTimeoutError)
_PASSED_ON = ("authorization", "content-type")
_CONNECT_SECONDS = 2


class Peers:
    def __init__(self, own: Serving) -> None:
        self._serving = own
        self._trust = own.trust()

    @asynccontextmanager
    async def ask(
        self,
        replica: Replica,
        request: Request,
        body: bytes | AsyncIterator[bytes] | None = None,
        patience: float | None = None,
    ) -> AsyncIterator[aiohttp.ClientResponse]:
        base = self._serving.model_copy(update={"port": replica.port}).url_at(replica.host)
        path, query = (request.scope[key].decode("latin-1") for key in ("raw_path", "query_string"))
        headers = {name: request.headers[name] for name in _PASSED_ON if name in request.headers}
        timeout = aiohttp.ClientTimeout(sock_connect=_CONNECT_SECONDS, sock_read=patience)
        # A new connection each time: only a refused one proves that nothing was sent.
        async with (
            aiohttp.ClientSession(timeout=timeout) as session,
            session.request(
                request.method,
                URL(f"{base}{path}?{query}", encoded=True),
                headers=headers | {FORWARDED: "1"},
                data=body,
                ssl=self._trust,
                allow_redirects=False,
            ) as answer,
        ):
            yield answer

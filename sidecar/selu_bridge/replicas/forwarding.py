"""Forwards a request to the replica that serves its site, so that a site has only one pool."""

import asyncio
from contextlib import AsyncExitStack

import aiohttp
from pydantic_core import from_json
from starlette.requests import Request
from starlette.responses import JSONResponse, Response, StreamingResponse
from starlette.types import ASGIApp, Receive, Scope, Send

from selu_bridge.api.requests import chunks, read_json
from selu_bridge.api.responses import refusal
from selu_bridge.api.routes.queue import CancelRequest
from selu_bridge.application import Application
from selu_bridge.calls.request import CallRequest, SyncRequest
from selu_bridge.core.errors import CallError
from selu_bridge.replicas.peers import FORWARDED, NOTHING_WAS_SENT, TRUST_SECONDS, Peers
from selu_bridge.state.replicas import Replica, Replicas
from selu_bridge.state.serving import ListenInfo

_ATTEMPTS = 20
_ANSWER_SECONDS = 10
MISDIRECTED = 421


class Forwarding:
    """ASGI middleware that answers a request through another replica, or passes it to `api`."""

    def __init__(self, api: ASGIApp, app: Application, replicas: Replicas, own: ListenInfo) -> None:
        self._api = api
        self._app = app
        self._replicas = replicas
        self._peers = Peers(own)
        app.on_close.push_async_callback(self._peers.close)
        # Saves busy sites the look at the shared volume. The other replica checks the site anyway.
        self._recently_assigned: dict[tuple[str, str], Replica] = {}

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        async with AsyncExitStack() as connections:
            try:
                answer = await self._forward(Request(scope, receive), connections)
            except CallError as error:
                answer = refusal(error)
            await (answer or self._api)(scope, receive, send)

    async def _forward(self, request: Request, connections: AsyncExitStack) -> Response | None:
        """Another replica's answer, or None if this one is to answer."""
        path = request.scope["path"]
        if path == "/v1/catalog" or path.startswith(("/v1/invoke/", "/v1/prepare/", "/v1/hooks/")):
            model = SyncRequest if path == "/v1/catalog" else CallRequest
            body, parsed = await read_json(request, model, self._app.limits)
            return await self._for_site(request, parsed.site, body, connections)
        if path == "/v1/status" and "site" not in request.query_params:
            return await self._status_of_all(request)
        if path in ("/v1/queue", "/v1/queue/cancel"):
            return await self._queue(request)
        if path == "/v1/users":
            return await self._remove_user(request, connections)
        if path == "/v1/status" or path.startswith("/v1/capabilities/"):
            site = request.query_params.get("site", "default")
            return await self._for_site(request, site, None, connections)
        return await self._for_call(request) if path.startswith("/v1/calls/") else None

    async def _for_site(
        self, request: Request, site: str, body: bytes | None, connections: AsyncExitStack
    ) -> Response | None:
        tenant = request.scope["tenant"]
        if self._replicas.has(tenant, site):
            return None
        # A stream can be sent only once, and a forwarded request must find out if it is ours now.
        is_stream = body is None and request.method == "POST"
        may_guess = not is_stream and FORWARDED not in request.headers
        guess = self._recently_assigned.get((tenant, site)) if may_guess else None
        for _ in range(_ATTEMPTS):
            assigned, guess = guess or await self._assign(tenant, site), None
            if assigned == self._replicas.own:
                return None
            if FORWARDED in request.headers:
                return Response(status_code=MISDIRECTED)
            forwarded = self._peers.ask(assigned, request, chunks(request) if is_stream else body)
            try:
                answer = await connections.enter_async_context(forwarded)
                if answer.status != MISDIRECTED:
                    return await _to_response(answer)
            except NOTHING_WAS_SENT:
                await asyncio.sleep(0.1)
                continue
            except aiohttp.ClientError:
                message = "The sidecar's replica that had this call was lost."
                raise CallError("interrupted", message, "maybe") from None
            if is_stream:
                break
        raise CallError("overloaded", "The site is moving to another of the sidecar's replicas.")

    async def _assign(self, tenant: str, site: str) -> Replica:
        assigned = await asyncio.to_thread(self._replicas.assign_site, tenant, site)
        if assigned != self._replicas.own:
            self._recently_assigned[tenant, site] = assigned
            forget = self._recently_assigned.pop
            asyncio.get_running_loop().call_later(TRUST_SECONDS, forget, (tenant, site), None)
        return assigned

    async def _for_call(self, request: Request) -> Response | None:
        """Asks every replica, since a call's id does not tell its site."""
        key = (request.scope["tenant"], request.url.path.rpartition("/")[2])
        if self._app.journal.has_in_memory(key):
            return None
        if FORWARDED in request.headers:
            return Response(status_code=MISDIRECTED)
        answers = await self._ask_each(await asyncio.to_thread(self._replicas.others), request)
        return next((one for one in answers if one.status_code != MISDIRECTED), None)

    async def _status_of_all(self, request: Request) -> Response | None:
        if FORWARDED in request.headers or request.method != "GET":
            return None
        answers = await self._ask_each(await self._everyone(), request)
        return _joined([one for one in answers if one.status_code == 200], "containers")

    async def _queue(self, request: Request) -> Response | None:
        """Asks the site's replica, and any that is leaving and so may still have calls of it."""
        if FORWARDED in request.headers:
            return None
        body, key = None, "calls"
        if request.method == "POST":
            body, key = (await read_json(request, CancelRequest, self._app.limits))[0], "cancelled"
        site = (request.scope["tenant"], request.query_params.get("site", "default"))
        assigned = await asyncio.to_thread(self._replicas.assign_site, *site)
        asked = [one for one in await self._everyone() if one.is_leaving or one.id == assigned.id]
        answers = await self._ask_each(asked, request, body)
        return _first_failure(answers) or _joined(answers, key)

    async def _remove_user(self, request: Request, connections: AsyncExitStack) -> Response | None:
        """Goes to the site's replica, after any that is leaving and may have the user's calls."""
        if FORWARDED in request.headers:
            return None
        leaving = [replica for replica in await self._everyone() if replica.is_leaving]
        site = request.query_params.get("site", "default")
        failure = _first_failure(await self._ask_each(leaving, request))
        return failure or await self._for_site(request, site, None, connections)

    async def _everyone(self) -> list[Replica]:
        return [self._replicas.own, *await asyncio.to_thread(self._replicas.others)]

    async def _ask_each(
        self,
        replicas: list[Replica],
        request: Request,
        body: bytes | None = None,
    ) -> list[Response]:
        async def ask(replica: Replica) -> Response | None:
            try:
                async with self._peers.ask(replica, request, body, _ANSWER_SECONDS) as answer:
                    return await _read_whole(answer)
            except TimeoutError:
                # It may be running the call, so its silence must not count as "unknown call".
                raise CallError("overloaded", "One of the sidecar's replicas is silent.") from None
            except aiohttp.ClientError:
                return None

        return list(filter(None, await asyncio.gather(*map(ask, replicas))))


def _first_failure(answers: list[Response]) -> Response | None:
    return next((one for one in answers if one.status_code != 200), None)


def _joined(answers: list[Response], key: str) -> Response | None:
    """The first answer, with the items of all of them in its list `key`."""
    each = [from_json(bytes(one.body)) for one in answers]
    items = [item for one in each for item in one[key]]
    return JSONResponse(each[0] | {key: items}) if each else None


async def _to_response(answer: aiohttp.ClientResponse) -> Response:
    if answer.headers.get("content-type") == "application/json":
        return await _read_whole(answer)
    return StreamingResponse(answer.content.iter_any(), answer.status, _headers(answer))


async def _read_whole(answer: aiohttp.ClientResponse) -> Response:
    return Response(await answer.read(), answer.status, _headers(answer))


def _headers(answer: aiohttp.ClientResponse) -> dict[str, str]:
    return {name: value for name, value in answer.headers.items() if name.lower() != "date"}

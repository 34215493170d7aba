"""Passes a request on to the replica that has its site, so that a site has one pool and queue."""

import asyncio
import re
from contextlib import AsyncExitStack, suppress
from functools import partial

import aiohttp
from pydantic_core import from_json
from starlette.requests import Request
from starlette.responses import JSONResponse, Response, StreamingResponse
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from selu_bridge.api.peers import FORWARDED, MISDIRECTED, NOTHING_WAS_SENT, Peers
from selu_bridge.api.requests import chunks, read_bytes
from selu_bridge.api.responses import refusal
from selu_bridge.calls.effort import sized
from selu_bridge.calls.service import Service
from selu_bridge.errors import CallError
from selu_bridge.replicas import Replica, Replicas
from selu_bridge.serving import Serving

_SITE_IN_BODY = re.compile(r"/v1/(catalog|invoke/.*)")
_SITE_IN_QUERY = re.compile(r"/v1/(status|capabilities/.*)")
_ATTEMPTS = 20
_SILENCE_SECONDS = 10


class Forwarding:
    def __init__(self, app: ASGIApp, service: Service, replicas: Replicas, own: Serving) -> None:
        self._app = app
        self._service = service
        self._replicas = replicas
        self._peers = Peers(own)

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        async with AsyncExitStack() as connections:
            await self._answer(scope, receive, send, connections)

    async def _answer(
        self, scope: Scope, receive: Receive, send: Send, connections: AsyncExitStack
    ) -> None:
        request, path, body = Request(scope, receive), scope["path"], None
        try:
            if _SITE_IN_BODY.fullmatch(path):
                body = bytes(await read_bytes(receive, self._service.limits))
                site = await sized(len(body), partial(_site_in, body))
                answer = await self._for_site(request, site, body, connections)
            elif path == "/v1/status" and "site" not in request.query_params:
                answer = await self._status_of_all(request)
            elif _SITE_IN_QUERY.fullmatch(path):
                site = request.query_params.get("site", "default")
                answer = await self._for_site(request, site, None, connections)
            else:
                answer = await self._for_call(request) if path.startswith("/v1/calls/") else None
        except CallError as error:
            answer = refusal(error)
        await (answer or self._app)(scope, receive if body is None else _again(body, receive), send)

    async def _for_site(
        self, request: Request, site: str, body: bytes | None, connections: AsyncExitStack
    ) -> Response | None:
        """None if the site is ours."""
        tenant = request.scope["tenant"]
        if self._replicas.has(tenant, site):
            return None
        for _ in range(_ATTEMPTS):
            keeper = await asyncio.to_thread(self._replicas.keeper_of, tenant, site)
            if keeper == self._replicas.own:
                return None
            if FORWARDED in request.headers:
                return Response(status_code=MISDIRECTED)
            is_stream = body is None and request.method == "POST"
            asking = self._peers.ask(keeper, request, chunks(request) if is_stream else body)
            try:
                answer = await connections.enter_async_context(asking)
                if answer.status != MISDIRECTED:
                    return await _passed_back(answer)
            except NOTHING_WAS_SENT:
                await asyncio.sleep(0.1)
                continue
            except aiohttp.ClientError:
                message = "The sidecar's replica that had this call was lost."
                raise CallError("interrupted", message, "maybe") from None
            if is_stream:
                break
        raise CallError("overloaded", "The site is moving to another of the sidecar's replicas.")

    async def _for_call(self, request: Request) -> Response | None:
        """A call's id does not tell its site, so each replica is asked whether it remembers it."""
        if self._service.remembers(request.scope["tenant"], request.url.path.rpartition("/")[2]):
            return None
        if FORWARDED in request.headers:
            return Response(status_code=MISDIRECTED)
        answers = await self._ask_each(await asyncio.to_thread(self._replicas.others), request)
        return next((one for one in answers if one.status_code != MISDIRECTED), None)

    async def _status_of_all(self, request: Request) -> Response | None:
        if FORWARDED in request.headers or request.method != "GET":
            return None
        everyone = [self._replicas.own, *await asyncio.to_thread(self._replicas.others)]
        answers = await self._ask_each(everyone, request)
        each = [from_json(bytes(one.body)) for one in answers if one.status_code == 200]
        containers = [container for status in each for container in status["containers"]]
        return JSONResponse(each[0] | {"containers": containers}) if each else None

    async def _ask_each(self, replicas: list[Replica], request: Request) -> list[Response]:
        async def ask(replica: Replica) -> Response | None:
            try:
                async with self._peers.ask(replica, request, patience=_SILENCE_SECONDS) as answer:
                    return await _read_whole(answer)
            except TimeoutError:
                # Its silence must not pass for the end of a call that it may be running.
                raise CallError("overloaded", "One of the sidecar's replicas is silent.") from None
            except aiohttp.ClientError:
                return None

        return list(filter(None, await asyncio.gather(*map(ask, replicas))))


async def _passed_back(answer: aiohttp.ClientResponse) -> Response:
    if answer.headers.get("content-type") == "application/json":
        return await _read_whole(answer)
    return StreamingResponse(answer.content.iter_any(), answer.status, _headers(answer))


async def _read_whole(answer: aiohttp.ClientResponse) -> Response:
    return Response(await answer.read(), answer.status, _headers(answer))


def _headers(answer: aiohttp.ClientResponse) -> dict[str, str]:
    return {name: value for name, value in answer.headers.items() if name.lower() != "date"}


def _site_in(body: bytes) -> str:
    """A faulty body gets its refusal from whichever replica this leads to."""
    with suppress(ValueError):
        if isinstance(sent := from_json(body), dict) and isinstance(sent.get("site"), str):
            return str(sent["site"])
    return "default"


def _again(body: bytes, receive: Receive) -> Receive:
    unread: list[Message] = [{"type": "http.request", "body": body}]

    async def replay() -> Message:
        return unread.pop() if unread else await receive()

    return replay

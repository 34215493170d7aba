"""Passes a request on to the replica that has its site, so that a site has one pool and queue."""

import asyncio
import re
from collections.abc import AsyncIterator
from contextlib import aclosing, suppress
from functools import partial

import httpx
from pydantic_core import from_json
from starlette.requests import Request
from starlette.responses import JSONResponse, Response, StreamingResponse
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from selu_bridge.api.requests import chunks, read_bytes
from selu_bridge.api.responses import refusal
from selu_bridge.calls.effort import sized
from selu_bridge.calls.service import Service
from selu_bridge.errors import CallError
from selu_bridge.replicas import Replica, Replicas
from selu_bridge.serving import Serving

# A request that has it is answered on the spot, if only with MISDIRECTED.
FORWARDED = "selu-bridge-forwarded"
MISDIRECTED = 421
_SITE_IN_BODY = re.compile(r"/v1/(catalog|invoke/.*)")
_SITE_IN_QUERY = re.compile(r"/v1/(status|capabilities/.*)")
_PASSED_ON = (b"authorization", b"content-type")
_ATTEMPTS = 20
_CONNECT_SECONDS = 2
_SILENCE_SECONDS = 10


class Forwarding:
    def __init__(self, app: ASGIApp, service: Service, replicas: Replicas, own: Serving) -> None:
        self._app = app
        self._service = service
        self._replicas = replicas
        self._serving = own
        # A new connection each time: only a refused one proves that nothing was sent.
        limits = httpx.Limits(max_connections=None, max_keepalive_connections=0)
        self._http = httpx.AsyncHTTPTransport(verify=own.trust(), limits=limits)

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        request, path, body = Request(scope, receive), scope["path"], None
        try:
            if _SITE_IN_BODY.fullmatch(path):
                body = bytes(await read_bytes(receive, self._service.limits))
                site = await sized(len(body), partial(_site_in, body))
                answer = await self._for_site(request, site, body)
            elif path == "/v1/status" and "site" not in request.query_params:
                answer = await self._status_of_all(request)
            elif _SITE_IN_QUERY.fullmatch(path):
                site = request.query_params.get("site", "default")
                answer = await self._for_site(request, site, None)
            else:
                answer = await self._for_call(request) if path.startswith("/v1/calls/") else None
        except CallError as error:
            answer = refusal(error)
        await (answer or self._app)(scope, receive if body is None else _again(body, receive), send)

    async def _for_site(self, request: Request, site: str, body: bytes | None) -> Response | None:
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
            try:
                answer = await self._ask(keeper, request, chunks(request) if is_stream else body)
            except (httpx.ConnectError, httpx.ConnectTimeout):
                await asyncio.sleep(0.1)
                continue
            except httpx.TransportError:
                raise _lost() from None
            if answer.status_code != MISDIRECTED:
                return await _passed_back(answer)
            await answer.aclose()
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
        known = next((one for one in answers if one.status_code != MISDIRECTED), None)
        return Response(known.content, known.status_code, _headers(known)) if known else None

    async def _status_of_all(self, request: Request) -> Response | None:
        if FORWARDED in request.headers or request.method != "GET":
            return None
        everyone = [self._replicas.own, *await asyncio.to_thread(self._replicas.others)]
        each = [one.json() for one in await self._ask_each(everyone, request) if one.is_success]
        containers = [container for status in each for container in status["containers"]]
        return JSONResponse(each[0] | {"containers": containers}) if each else None

    async def _ask_each(self, replicas: list[Replica], request: Request) -> list[httpx.Response]:
        async def ask(replica: Replica) -> httpx.Response | None:
            try:
                answer = await self._ask(replica, request, None, _SILENCE_SECONDS)
                await answer.aread()
            except (httpx.ConnectTimeout, httpx.ReadTimeout):
                # Its silence must not pass for the end of a call that it may be running.
                raise CallError("overloaded", "One of the sidecar's replicas is silent.") from None
            except httpx.TransportError:
                return None
            return answer

        return list(filter(None, await asyncio.gather(*map(ask, replicas))))

    async def _ask(
        self,
        replica: Replica,
        request: Request,
        body: bytes | AsyncIterator[bytes] | None,
        patience: float | None = None,
    ) -> httpx.Response:
        scope = request.scope
        target = scope["raw_path"] + (
            b"?" + scope["query_string"] if scope["query_string"] else b""
        )
        base = self._serving.model_copy(update={"port": replica.port}).url_at(replica.host)
        headers = [pair for pair in scope["headers"] if pair[0] in _PASSED_ON]
        sent = httpx.Request(
            request.method,
            base,
            headers=[*headers, (FORWARDED.encode(), b"1")],
            content=body,
            extensions={
                "target": target,
                "timeout": {"connect": _CONNECT_SECONDS, "read": patience},
            },
        )
        return await self._http.handle_async_request(sent)


async def _passed_back(answer: httpx.Response) -> Response:
    headers = _headers(answer)
    if answer.headers.get("content-type") != "application/json":
        return StreamingResponse(_streamed(answer), answer.status_code, headers)
    try:
        async with aclosing(answer):
            return Response(await answer.aread(), answer.status_code, headers)
    except httpx.TransportError:
        raise _lost() from None


def _headers(answer: httpx.Response) -> dict[str, str]:
    return {name: value for name, value in answer.headers.items() if name != "date"}


async def _streamed(answer: httpx.Response) -> AsyncIterator[bytes]:
    async with aclosing(answer):
        async for chunk in answer.aiter_raw():
            yield chunk


def _lost() -> CallError:
    return CallError("interrupted", "The sidecar's replica that had this call was lost.", "maybe")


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

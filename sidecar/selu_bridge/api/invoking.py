"""Takes calls past FastAPI's layers, which would add a quarter to our own cost for one."""

import re

from starlette.types import ASGIApp, Receive, Scope, Send

from selu_bridge.api.requests import parse, read_bytes
from selu_bridge.api.responses import Reply
from selu_bridge.calls.outcome import Outcome
from selu_bridge.calls.request import CallRequest
from selu_bridge.calls.service import Service
from selu_bridge.errors import CallError

_ROUTE = re.compile(r"/v1/invoke/([^/]+)/([^/]+)")


class Invoking:
    def __init__(self, other_routes: ASGIApp, service: Service) -> None:
        self._other_routes = other_routes
        self._service = service

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        found = _ROUTE.fullmatch(scope["path"]) if scope["method"] == "POST" else None
        app = Reply(await self.outcome(scope, receive, *found.groups())) if found else None
        await (app or self._other_routes)(scope, receive, send)

    async def outcome(self, scope: Scope, receive: Receive, capability: str, tool: str) -> Outcome:
        try:
            body = await read_bytes(receive, self._service.limits)
            call = await parse(CallRequest, body, self._service.limits)
            return await self._service.invoke(scope["tenant"], capability, tool, call, len(body))
        except CallError as error:
            return Outcome.failure(error)

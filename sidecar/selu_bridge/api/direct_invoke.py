"""Serves a tool's call without FastAPI's routing and middleware, which are a sixth of its time."""

import re

from starlette.requests import Request
from starlette.types import ASGIApp, Receive, Scope, Send

from selu_bridge.api.requests import read_json
from selu_bridge.api.responses import EXPECTED_FAULTS, refusal_for, respond
from selu_bridge.application import Application
from selu_bridge.calls.invoker import Target
from selu_bridge.calls.request import CallRequest

_PATH = re.compile(r"/v1/invoke/([^/]+)/([^/]+)")


class DirectInvoke:
    """ASGI middleware that does what the typed route `invoke` describes."""

    def __init__(self, api: ASGIApp, app: Application) -> None:
        self._api = api
        self._app = app

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["method"] != "POST" or not (path := _PATH.fullmatch(scope["path"])):
            await self._api(scope, receive, send)
            return
        try:
            body, call = await read_json(Request(scope, receive), CallRequest, self._app.limits)
            target, token = Target(path[1], path[2]), scope["token_digest"]
            outcome = await self._app.invoker.invoke(
                scope["tenant"], target, call, len(body), token
            )
            answer = respond(outcome)
        except EXPECTED_FAULTS as fault:
            answer = refusal_for(fault)
        await answer(scope, receive, send)

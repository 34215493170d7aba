"""Reads requests within the sidecar's limits."""

from collections.abc import AsyncIterator, Callable, Coroutine, Sequence
from typing import Annotated, Any, TypeVar

from fastapi import Depends, Request, Response
from fastapi.routing import APIRoute
from pydantic import BaseModel, ValidationError
from starlette.datastructures import MutableHeaders
from starlette.requests import ClientDisconnect

from selu_bridge.calls.checks import arguments_too_large
from selu_bridge.core.errors import CallError
from selu_bridge.core.limits import MIB, Limits
from selu_bridge.core.threads import offload_if_large
from selu_bridge.schemas.errors import dotted

M = TypeVar("M", bound=BaseModel)

# For the OpenAPI description of a route that streams its body with `chunks`.
FILE_BODY: dict[str, Any] = {"requestBody": {"content": {"application/octet-stream": {}}}}


async def _tenant(request: Request) -> str:
    return str(request.scope["tenant"])


# A route's parameter for the tenant whose token the request has.
Tenant = Annotated[str, Depends(_tenant)]


async def chunks(request: Request) -> AsyncIterator[bytes]:
    try:
        async for chunk in request.stream():
            yield chunk
    except ClientDisconnect:
        raise CallError("invalid_request", "The request ended early.") from None


async def read_json(request: Request, model: type[M], limits: Limits) -> tuple[bytes, M]:
    """The body, raw and validated. It is read only once for each request."""
    if "json_body" not in request.scope:
        # A sender may write each two-byte character as a six-byte escape.
        most_bytes, body = 3 * limits.max_json_bytes + MIB, bytearray()
        async for chunk in chunks(request):
            body += chunk
            if len(body) > most_bytes:
                raise arguments_too_large(limits)
        raw = bytes(body) or b"{}"
        parsed = await offload_if_large(len(raw), lambda: _validate(raw, model, limits))
        request.scope["json_body"] = (raw, parsed)
    found: tuple[bytes, M] = request.scope["json_body"]
    return found


def _validate(raw: bytes, model: type[M], limits: Limits) -> M:
    try:
        return model.model_validate_json(raw)
    except ValidationError as error:
        first = error.errors()[0]
        if "recursion limit" in first["msg"]:
            message = f"The arguments are nested deeper than {limits.max_json_depth} levels."
            raise CallError("too_large", message) from None
        raise invalid_request(first["loc"], first["msg"]) from None


def invalid_request(field: Sequence[str | int], fault: str) -> CallError:
    cause = fault.removeprefix("Value error, ")
    return CallError("invalid_request", f"{dotted(tuple(field)) or 'The body'}: {cause}.")


class JsonRoute(APIRoute):
    """A route whose typed body is read by `read_json`.

    FastAPI alone would read a body of any size, parse it on the event loop, and refuse one that
    is empty or not labelled as JSON.
    """

    def get_route_handler(self) -> Callable[[Request], Coroutine[Any, Any, Response]]:
        handle = super().get_route_handler()
        model: Any = self.body_field and self.body_field.field_info.annotation
        if not model:
            return handle

        async def handle_json(request: Request) -> Response:
            raw, parsed = await read_json(request, model, request.app.state.application.limits)
            return await handle(_ParsedRequest(request, raw, parsed))

        return handle_json


class _ParsedRequest(Request):
    """Gives FastAPI a body that is validated already, so that it does not parse it again."""

    def __init__(self, request: Request, raw: bytes, parsed: BaseModel) -> None:
        MutableHeaders(scope=request.scope)["content-type"] = "application/json"
        super().__init__(request.scope)
        self._raw, self._parsed = raw, parsed

    async def body(self) -> bytes:
        return self._raw

    async def json(self) -> BaseModel:
        return self._parsed

"""Reads requests into typed bodies, within the limits."""

from collections.abc import AsyncIterator
from typing import TypeVar

from pydantic import ValidationError
from starlette.requests import ClientDisconnect, Request
from starlette.types import Receive

from selu_bridge.calls.checks import arguments_too_large
from selu_bridge.calls.effort import sized
from selu_bridge.calls.request import Body
from selu_bridge.catalog.problems import dotted
from selu_bridge.errors import CallError
from selu_bridge.limits import MIB, Limits

B = TypeVar("B", bound=Body)
_ENDED_EARLY = "The request ended early."


async def chunks(request: Request) -> AsyncIterator[bytes]:
    try:
        async for chunk in request.stream():
            yield chunk
    except ClientDisconnect:
        raise CallError("invalid_request", _ENDED_EARLY) from None


async def read_body(model: type[B], request: Request, limits: Limits) -> B:
    return await parse(model, await read_bytes(request.receive, limits), limits)


async def read_bytes(receive: Receive, limits: Limits) -> bytearray:
    # A sender may write each two-byte character as a six-byte escape.
    allowance = 3 * limits.max_json_bytes + MIB
    body, has_more = bytearray(), True
    while has_more:
        message = await receive()
        if message["type"] == "http.disconnect":
            raise CallError("invalid_request", _ENDED_EARLY)
        body += message.get("body", b"")
        has_more = message.get("more_body", False)
        if len(body) > allowance:
            raise arguments_too_large(limits)
    return body


async def parse(model: type[B], body: bytearray, limits: Limits) -> B:
    try:
        return await sized(len(body), lambda: model.model_validate_json(body or b"{}"))
    except ValidationError as error:
        if "recursion limit" in error.errors()[0]["msg"]:
            message = f"The arguments are nested deeper than {limits.max_json_depth} levels."
            raise CallError("too_large", message) from None
        raise _invalid(error) from None


def read_query(model: type[B], request: Request) -> B:
    try:
        return model.model_validate(dict(request.query_params))
    except ValidationError as error:
        raise _invalid(error) from None


def _invalid(error: ValidationError) -> CallError:
    first = error.errors()[0]
    cause = first["msg"].removeprefix("Value error, ")
    return CallError("invalid_request", f"{dotted(first['loc']) or 'The body'}: {cause}.")

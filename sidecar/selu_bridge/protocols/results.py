"""Reads a tool's reply as JSON, and decides whether it is a success."""

import re
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass, field, replace
from typing import Self

from pydantic_core import from_json

from selu_bridge.core import jsontext
from selu_bridge.core.errors import CallError, ToolCrashError
from selu_bridge.core.limits import Limits
from selu_bridge.protocols.base import Reply

# Matches a lone surrogate escape. Group 1 has what is kept: a pair, or an escaped backslash.
_SURROGATES = re.compile(
    r"(\\\\|\\u[dD][89abAB]\w\w\\u[dD][c-fC-F]\w\w)|\\u[dD][89a-fA-F][0-9a-fA-F]{2}"
)


@dataclass(frozen=True)
class Result:
    """A tool's result, both parsed and as JSON."""

    value: object
    # The capability's own bytes if they are valid JSON, so that no number is rewritten.
    json: bytes
    # As in `Reply`.
    files: Mapping[str, bytes] = field(default_factory=dict)

    @classmethod
    def of(cls, value: object) -> Self:
        return cls(value, jsontext.encode_result(value))


def result_too_large(limits: Limits) -> CallError:
    most = limits.describe("max_json_bytes", "bytes")
    message = f"The tool ran, but its result is over {most}. Ask it for less at a time."
    return CallError("too_large", message, "yes")


def check_depth(value: object, limits: Limits) -> None:
    if jsontext.depth(value) > limits.max_json_depth:
        most = limits.describe("max_json_depth", "levels")
        message = f"The tool ran, but its result is nested deeper than {most}."
        raise CallError("too_large", message, "yes")


def read_result(reply: Reply, limits: Limits) -> Result:
    data, error, files, has_crashed = reply
    if has_crashed:
        raise ToolCrashError(error, "yes")
    if error:
        raise CallError("tool_error", error, "yes")
    if len(data) > limits.max_json_bytes:
        raise result_too_large(limits)
    if not data.strip():
        return Result.of(None)
    result = _parsed(data)
    check_depth(result.value, limits)
    if failure := _failure_in(result.value):
        raise CallError("tool_error", failure, "yes")
    return replace(result, files=files) if files else result


def _parsed(data: bytes) -> Result:
    with suppress(ValueError):
        return Result(from_json(data, allow_inf_nan=False), data)
    # PHP and MCP clients refuse a lone surrogate, so it is replaced and the rest stays JSON.
    text = data.decode(errors="replace")
    mended = _SURROGATES.sub(lambda found: found[1] or "\ufffd", text).encode()
    with suppress(ValueError):
        return Result(from_json(mended, allow_inf_nan=False), mended)
    return Result.of(text)


def _failure_in(value: object) -> str | None:
    """The error inside a result, in either of the two forms that Selu's capabilities use."""
    match value:
        case {"error": error, **others} if error and not others:
            return error if isinstance(error, str) else jsontext.encode_result(error).decode()
        case {"isError": True, "content": list(blocks)}:
            texts = [str(b["text"]) for b in blocks if isinstance(b, dict) and "text" in b]
            return "\n".join(texts) or "The tool failed and did not say why."
        case _:
            return None

"""Turns outcomes and errors into HTTP responses, and describes their JSON for OpenAPI."""

from typing import Any, Literal

from fastapi import Response
from pydantic import BaseModel, Field

from selu_bridge.calls.outcome import Outcome
from selu_bridge.core.errors import HTTP_STATUS, CallError, Ran
from selu_bridge.core.files import is_disk_full
from selu_bridge.core.jsontext import JsonObject
from selu_bridge.runtimes.base import RuntimeFault

EXPECTED_FAULTS = (CallError, RuntimeFault, OSError)


class Fault(BaseModel):
    """What went wrong, and whether the tool ran."""

    code: str = Field(examples=list(HTTP_STATUS))
    message: str
    ran: Ran


class Failure(BaseModel):
    """The answer to a request that was refused or has failed."""

    error: Fault
    meta: JsonObject = Field(default_factory=dict)


class Success(BaseModel):
    """The answer to a call that has succeeded."""

    result: Any
    meta: JsonObject


class Pending(BaseModel):
    """The answer to a call that is still running."""

    pending: dict[Literal["id", "reason", "message"], str]


def respond(outcome: Outcome) -> Response:
    """Sends the outcome's bytes as they are, so that no number in a result is rewritten."""
    headers = {"Retry-After": str(outcome.retry_after)} if outcome.retry_after else {}
    if outcome.status == 401:
        headers["WWW-Authenticate"] = "Bearer"
    return Response(outcome.body, outcome.status, headers, "application/json")


def refusal(error: CallError) -> Response:
    return respond(Outcome.failure(error))


def refusal_for(fault: Exception) -> Response:
    """For one of EXPECTED_FAULTS. Raises it again if it is a fault of the sidecar's own."""
    if isinstance(fault, CallError):
        return refusal(fault)
    if isinstance(fault, RuntimeFault):
        return refusal(CallError("container_failed", str(fault)))
    if isinstance(fault, OSError) and is_disk_full(fault):
        return refusal(CallError("storage_full", "The sidecar's disk is full."))
    raise fault


def other_content(media_type: str) -> dict[str, Any]:
    """The arguments that describe a route whose success is not JSON."""
    return {"response_class": Response, "responses": {200: {"content": {media_type: {}}}}}

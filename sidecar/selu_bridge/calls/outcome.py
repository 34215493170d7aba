"""A call's outcome, in the form in which it is sent and stored."""

from dataclasses import dataclass
from http import HTTPStatus
from typing import Self

from selu_bridge.core import jsontext
from selu_bridge.core.errors import CallError, Ran
from selu_bridge.core.remedies import sidecar_broke


@dataclass(frozen=True, slots=True)
class Outcome:
    """The HTTP status and body for a success, a failure or a call that is still running."""

    status: int
    body: bytes
    ran: Ran
    retry_after: int | None = None

    @classmethod
    def success(cls, result_json: bytes, meta: jsontext.JsonObject) -> Self:
        body = b'{"result":%s,"meta":%s}' % (result_json, jsontext.encode_own(meta))
        return cls(200, body, "yes")

    def erased(self) -> "Outcome":
        """How the call ended, without its answer, which may be private."""
        # A conflict, such as `cancelled`, holds nothing of the user's.
        if self.status in (HTTPStatus.CONFLICT, HTTPStatus.GONE):
            return self
        how = "succeeded" if self.status == 200 else "failed"
        error = CallError("result_expired", f"The call {how}, but its answer is gone.", self.ran)
        return Outcome.failure(error, {"status": self.status})

    @classmethod
    def pending(cls, call_id: str) -> Self:
        message = "The tool is running. Do not repeat the call: it may yet take effect."
        body = {"pending": {"id": call_id, "reason": "running", "message": message}}
        return cls(202, jsontext.encode(body), "maybe")

    @classmethod
    def broken(cls, meta: jsontext.JsonObject | None = None) -> Self:
        """The outcome of a call in which the sidecar itself had a bug."""
        error = CallError("internal_error", sidecar_broke(), "maybe")
        return cls.failure(error, meta)

    @classmethod
    def failure(cls, error: CallError, meta: jsontext.JsonObject | None = None) -> Self:
        fault: jsontext.JsonObject = {"code": error.code, "message": str(error), "ran": error.ran}
        if wait := error.retry_after:
            fault |= {"message": f"{error} Try again in {wait} s.", "retry_after": wait}
        body = jsontext.encode({"error": fault} | ({"meta": meta} if meta else {}))
        return cls(error.status, body, error.ran, error.retry_after)

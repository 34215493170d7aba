"""Errors whose message can be shown to a user unchanged."""

from typing import Literal

# Whether the tool ran before the call failed.
Ran = Literal["no", "yes", "maybe"]

HTTP_STATUS = {
    "invalid_request": 400,
    "invalid_arguments": 400,
    "unauthorized": 401,
    "forbidden": 403,
    "not_found": 404,
    "unknown_tool": 404,
    "unknown_file": 404,
    "unknown_call": 404,
    "method_not_allowed": 405,
    "call_id_reused": 409,
    "cancelled": 409,
    "invalid_settings": 409,
    "missing_credential": 409,
    "stale_pin": 409,
    "result_expired": 410,
    "too_large": 413,
    "tool_error": 422,
    "internal_error": 500,
    "container_failed": 502,
    "interrupted": 502,
    "overloaded": 503,
    "timeout": 504,
    "storage_full": 507,
}
_OVERLOAD_SECONDS = 2


class BridgeError(Exception):
    """The base class of our errors."""


class LaterFormatError(BridgeError):
    """A store was written by a later version, and so must be left as it is."""

    def __init__(self, store: object, number: int) -> None:
        super().__init__(
            f"Cannot read {store}: it has format {number}, which this version does not know. "
            "Run the version of Selu Bridge that wrote it, or a later one."
        )


class CallError(BridgeError):
    """A call's failure, as the API reports it."""

    def __init__(
        self, code: str, message: str, ran: Ran = "no", retry_after: int | None = None
    ) -> None:
        # A tool's own text may hold half a character, which no answer can carry.
        super().__init__(message.encode(errors="replace").decode())
        # In seconds, if waiting will help.
        self.retry_after = retry_after or (_OVERLOAD_SECONDS if code == "overloaded" else None)
        self.code = code
        self.ran: Ran = ran
        self.status = HTTP_STATUS[code]

    def copy(self, message: str | None = None) -> "CallError":
        """Returns the same failure for another call, optionally with another message."""
        return CallError(self.code, message or str(self), self.ran, self.retry_after)


class ToolCrashError(CallError):
    """The tool broke, and did not refuse. For its caller the two have the same code."""

    def __init__(self, message: str, ran: Ran) -> None:
        super().__init__("tool_error", message, ran)


def first_of(error: BaseException) -> BaseException:
    """Unwraps exception groups, such as those that the MCP client's task groups raise."""
    return first_of(error.exceptions[0]) if isinstance(error, BaseExceptionGroup) else error

"""The interface that every tool protocol implements, and the errors that it may raise."""

from collections.abc import AsyncIterator, Mapping
from dataclasses import dataclass, field
from typing import NamedTuple, Protocol

from selu_bridge.core.errors import BridgeError, Ran

# In one call's arguments, and in one result.
MAX_FILES = 20
# The key under which arguments and results name a file that the capability holds.
REMOTE_ID = "capability_artifact_id"


@dataclass(frozen=True)
class Invocation:
    """One call, as a capability receives it."""

    capability_id: str
    tool: str
    arguments: bytes
    config: Mapping[str, str] = field(repr=False)
    session: str
    thread: str
    # Tells users apart without saying who they are.
    pseudonym: str
    # It asks for a dynamic capability's tools.
    is_listing: bool = False
    # A hash of how the server described the tool when it was accepted.
    digest: str | None = None


class Reply(NamedTuple):
    """A tool's unchecked answer: its result as JSON, or the text of its error."""

    result: bytes
    error: str = ""
    # The files that came with the answer and so need no download, by their ids.
    files: Mapping[str, bytes] = {}
    # The error is one that the tool did not mean to give.
    has_crashed: bool = False


class Introduction(NamedTuple):
    """What a server says of itself. Any of it may be empty."""

    label: str = ""
    description: str = ""
    advice: str = ""


@dataclass(frozen=True)
class Upload:
    """A file for a capability. It has at least one chunk, even if it is empty."""

    filename: str
    mime_type: str
    chunks: AsyncIterator[bytes]


class ClientError(BridgeError):
    """The base of the errors that a `ToolClient` raises."""


class IncompatibleError(ClientError):
    """The server does not speak this protocol, so waiting for it is of no use."""


class RequestFailedError(ClientError):
    """The request failed, but the server can take further ones."""

    def __init__(self, message: str, ran: Ran) -> None:
        super().__init__(message)
        self.ran: Ran = ran


class RequestCrashedError(RequestFailedError):
    """The server did not refuse the request, but broke while it handled it."""


class ToolChangedError(ClientError):
    """The server has changed or dropped the tool, so the request was not sent."""


class ResultTooLargeError(ClientError):
    """The tool ran, and its answer is over the client's size limit."""


class TimedOutError(ClientError):
    """No answer came in time. The tool may still be running."""


class ConnectionLostError(ClientError):
    """The connection broke after the request may have been sent.

    If the client itself hung up, the message says what the server did, as in "printed too much".
    """


class ToolClient(Protocol):
    """A connection to one running capability. It must never send a request twice."""

    # Known once it is ready.
    introduction: Introduction

    @property
    def is_connected(self) -> bool:
        """Whether the connection is up. Requests are sent only while it is."""

    async def is_listening(self) -> bool:
        """Whether the server accepts connections. It is polled during a start, so must be cheap."""

    async def why_unready(self, timeout: float) -> str | None:
        """Why the server cannot take calls yet, or None if it can. Raises IncompatibleError."""

    async def reconnect(self, timeout: float) -> bool:
        """Tries to restore the connection, and returns whether it is up."""

    async def list_tools(self, invocation: Invocation, timeout: float) -> Reply:
        """Asks a dynamic capability for a JSON array of its tools."""

    async def invoke(self, invocation: Invocation, timeout: float) -> Reply:
        """Runs one tool."""

    async def upload(self, upload: Upload, timeout: float) -> str:
        """Sends a file, and returns the capability's id for it."""

    def download(self, artifact_id: str, timeout: float) -> AsyncIterator[bytes]:
        """Streams a file that the capability has made."""

    async def close(self) -> None:
        """Closes the connection."""

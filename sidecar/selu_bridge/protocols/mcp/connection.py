"""JSON-RPC over a server's standard streams, one message to a line.

The SDK's client would cost more than the rest of a call, and it sets no limit on a line.
"""

import asyncio
import itertools
import json
import re
from collections.abc import Callable
from functools import partial
from typing import NamedTuple

from selu_bridge.core import jsontext
from selu_bridge.core.jsontext import JsonObject
from selu_bridge.core.limits import Limits
from selu_bridge.core.threads import offload_if_large
from selu_bridge.protocols.base import (
    ClientError,
    ConnectionLostError,
    RequestCrashedError,
    RequestFailedError,
)
from selu_bridge.protocols.mcp.definitions import text_in
from selu_bridge.runtimes.stdio.streams import Stdio

# A `print` without a line end leaves its text in front of the next message.
_MESSAGE_START = re.compile(rb'\{[ \t]*"(?:jsonrpc|id|result|error|method|params)"[ \t]*:')
_MESSAGE = re.compile(_MESSAGE_START.pattern + b".*")
# A much longer integer, which Python refuses to read, stays text. So does NaN, which JSON lacks.
_DECODER = json.JSONDecoder(
    strict=False,
    parse_int=lambda n: int(n) if len(n) < 4000 else n,
    parse_constant=lambda word: word if word == "NaN" else float(word),
)
_NOT_OFFERED = {"code": -32601, "message": "This client answers no request but ping."}
# JSON-RPC's codes for a request that is invalid, names no method or has wrong parameters.
_REFUSALS = (-32600, -32601, -32602)


class Answer(NamedTuple):
    """A request's result, and the length of the line that it came in."""

    result: JsonObject
    size: int


class Connection:
    """Matches answers to requests by their id. It declines whatever the server asks."""

    def __init__(self, stdio: Stdio, limits: Limits, on_notice: Callable[[str], None]) -> None:
        self._stdio = stdio
        self._on_notice = on_notice
        self._ids = itertools.count(1)
        self._waiting: dict[int, asyncio.Future[tuple[JsonObject, int]]] = {}
        self._sent_methods: set[str] = set()
        self._unfinished = bytearray()
        # Room for the largest file in base64, and for a result both as text and as a value.
        self._max_bytes = limits.max_file_bytes * 4 // 3 + 3 * limits.max_json_bytes
        self._max_values = limits.max_json_bytes // 2
        self._bytes_since_answer = 0
        # What the server did that made us hang up.
        self.offence = ""
        stdio.receiver = self._receive
        stdio.on_end = self._fail_waiting

    @property
    def is_open(self) -> bool:
        return not self._stdio.has_ended

    def send(self, method: str, params: bytes, number: int | None = None) -> None:
        """Without a number it is a notification."""
        self._sent_methods.add(method)
        head = b'"id":%d,' % number if number is not None else b""
        self._stdio.write(
            b'{"jsonrpc":"2.0",%s"method":"%s","params":%s}\n' % (head, method.encode(), params)
        )

    async def request(self, method: str, params: bytes) -> Answer:
        """Raises RequestFailedError if the server answers with an error."""
        if not self.is_open:
            raise RequestFailedError("The server ended before it was asked. Try again.", "no")
        number = next(self._ids)
        self._waiting[number] = asyncio.get_running_loop().create_future()
        try:
            self.send(method, params, number)
            answer, size = await self._waiting[number]
        finally:
            del self._waiting[number]
        match answer:
            case {"result": dict(result)}:
                return Answer(result, size)
            case {"error": {"message": str(message), **rest}}:
                kind = RequestFailedError if rest.get("code") in _REFUSALS else RequestCrashedError
                raise kind(f"The server answered: {text_in(message)}", "yes")
            case _:
                raise RequestCrashedError("The server's answer does not follow MCP.", "maybe")

    def hang_up(self, offence: str = "") -> None:
        self.offence = self.offence or offence
        self._unfinished.clear()
        self._stdio.close()

    def _fail_waiting(self) -> None:
        self._note(bytes(self._unfinished))
        for future in self._waiting.values():
            if not future.done():
                future.set_exception(ConnectionLostError(self.offence))

    def _note(self, output: bytes) -> None:
        """Logs noise, but not a broken message, which may hold a result."""
        self._stdio.note(_MESSAGE.sub(b"(a broken message)", output))

    async def _receive(self, data: bytes) -> None:
        self._bytes_since_answer += len(data)
        if self._bytes_since_answer > self._max_bytes:
            self.hang_up(f"printed over {self._max_bytes:,} bytes without finishing an answer")
            return
        ending, line_end, rest = data.rpartition(b"\n")
        if line_end:
            lines, self._unfinished = bytes(self._unfinished + ending), bytearray()
            for line in lines.split(b"\n") if b'"jsonrpc"' in lines else [lines]:
                try:
                    message = await offload_if_large(len(line), partial(self._parse, line))
                except ClientError as error:
                    self.hang_up(str(error))
                    return
                if message is None:
                    self._note(line + b"\n")
                else:
                    self._dispatch(message, len(line))
        self._unfinished += rest

    def _parse(self, line: bytes) -> JsonObject | None:
        """The line's message, or None if it is only noise."""
        if b'"jsonrpc"' not in line:
            return None
        # Parsing holds up every thread, and small values take far longer than one long string.
        if len(line) > self._max_values and sum(map(line.count, b",[{")) > self._max_values:
            raise ClientError(f"sent an answer of over {self._max_values:,} values")
        starts = (found.start() for found in itertools.islice(_MESSAGE_START.finditer(line), 3))
        for start in dict.fromkeys((0, *starts)):
            try:
                message, _ = _DECODER.raw_decode(line[start:].decode(errors="replace"))
            except RecursionError:
                raise ClientError("sent an answer that is nested too deeply to read") from None
            except ValueError:
                continue
            if isinstance(message, dict) and "jsonrpc" in message:
                return message
        return None

    def _dispatch(self, message: JsonObject, size: int) -> None:
        # The server could not read a request, and so does not know its id.
        if message.get("id") is None and "error" in message and len(self._waiting) == 1:
            message["id"] = next(iter(self._waiting))
        match message:
            case {"method": str(method)} if method in self._sent_methods:
                # The server prints what it receives. An answer to this would come back too.
                pass
            case {"method": _, "id": _} if self._stdio.unsent_bytes > self._max_bytes:
                self.hang_up("kept asking without reading the answers")
            case {"method": str(method), "id": str() | int() as number}:
                answer = {"result": {}} if method == "ping" else {"error": _NOT_OFFERED}
                whole = {"jsonrpc": "2.0", "id": number, **answer}
                self._stdio.write(jsontext.encode_result(whole) + b"\n")
            case {"method": str(method)}:
                self._on_notice(method)
            case {"id": int(number)} if number in self._waiting:
                if not self._waiting[number].done():
                    self._bytes_since_answer = 0
                    self._waiting[number].set_result((message, size))

"""A running server's standard streams, and the way to its helper."""

import asyncio
import contextlib
import socket
import time
from collections import deque
from collections.abc import Awaitable, Callable
from pathlib import Path

from selu_bridge.core import jsontext
from selu_bridge.core.names import FILES_FOLDER
from selu_bridge.runtimes.stdio import helper_script
from selu_bridge.runtimes.stdio.helper_script import CHUNK_BYTES, FRAME_HEADER, PIPES, STDOUT

HELPER_CODE = Path(helper_script.__file__).read_text()
_LOG_BYTES = 64 * 1024
_LOG_PIECES = 500
_CONNECT_SECONDS = 1
# Reading is slowed to this, so that a server which never stops printing takes little of our time.
_BYTES_PER_SECOND = 100_000_000
# Some images have no `sleep`, and the helper makes the pipes within moments.
_REDIRECT = 'until [ -p "$0/{2}" ]; do :; done; exec "$@" <"$0/{0}" >"$0/{1}" 2>"$0/{2}"'

Connection = tuple[asyncio.StreamReader, asyncio.StreamWriter]


def through_pipes(command: list[str], folder: str) -> list[str]:
    """The command, with its standard streams joined to those of a helper that has `--pipes`."""
    return ["/bin/sh", "-c", _REDIRECT.format(*PIPES), folder, *command]


def request(*method_and_arguments: object) -> bytes:
    """A request for the helper."""
    return jsontext.encode_result(method_and_arguments) + b"\n"


class Stdio:
    """Passes on what a server prints. Its standard error is kept in memory, and nowhere else."""

    def __init__(self, host: str, port: int, secret: str, folder: str = FILES_FOLDER) -> None:
        self.host, self._port, self._secret = host, port, secret
        # The folder for files, as the server sees it.
        self.folder = folder
        # Gets each piece of the standard output. Until it is set, that goes to the log.
        self.receiver: Callable[[bytes], Awaitable[None]] | None = None
        self.on_end: Callable[[], None] | None = None
        self.has_ended = False
        self._log = bytearray()
        # When each of the log's last pieces came, and its length.
        self._arrivals: deque[tuple[float, int]] = deque(maxlen=_LOG_PIECES)
        self._writer: asyncio.StreamWriter | None = None
        self._reading: asyncio.Task[None] | None = None

    async def open_helper(self) -> Connection:
        """Opens a connection to the helper. Raises OSError."""
        async with asyncio.timeout(_CONNECT_SECONDS):
            reader, writer = await asyncio.open_connection(self.host, self._port)
        writer.write(f"{self._secret}\n".encode())
        return reader, writer

    async def attach(self, from_engine: socket.socket | None = None) -> None:
        """Begins to read, from the engine or else from the helper. Raises OSError."""
        if self._writer is None:
            reader, self._writer = await (
                asyncio.open_connection(sock=from_engine) if from_engine else self.open_helper()
            )
            if not from_engine:
                self.write(request("stdio"))
            self._reading = asyncio.create_task(self._read(reader))

    def write(self, line: bytes) -> None:
        if self._writer and not self._writer.is_closing():
            self._writer.write(line)

    @property
    def unsent_bytes(self) -> int:
        return self._writer.transport.get_write_buffer_size() if self._writer else 0

    def note(self, output: bytes) -> None:
        self._log += output[-_LOG_BYTES:]
        del self._log[:-_LOG_BYTES]
        self._arrivals.append((time.time(), len(output)))

    async def log_tail(self, since: float = 0) -> str:
        # The last words of a server that has just ended may still be on their way.
        if self._reading:
            await asyncio.wait([self._reading], timeout=0.05)
        later = sum(size for at, size in self._arrivals if at >= since) if since else _LOG_BYTES
        # From the start of a line, since half of a secret would not be recognised.
        start = self._log.rfind(b"\n", 0, max(len(self._log) - later, 0)) + 1
        text = self._log[start:].decode(errors="replace") if later else ""
        return "".join(text.splitlines(keepends=True)[-50:])

    def close(self) -> None:
        if self._writer:
            self._writer.transport.abort()
        if not self.has_ended and self.on_end:
            self.on_end()
        self.has_ended = True

    async def _read(self, reader: asyncio.StreamReader) -> None:
        with contextlib.closing(self), contextlib.suppress(OSError, EOFError):
            while not self.has_ended:
                stream, left = FRAME_HEADER.unpack(await reader.readexactly(FRAME_HEADER.size))
                while left and not self.has_ended:
                    data = await reader.readexactly(min(left, CHUNK_BYTES))
                    left -= len(data)
                    if stream == STDOUT and self.receiver:
                        await self.receiver(data)
                    else:
                        self.note(data)
                    await asyncio.sleep(len(data) / _BYTES_PER_SECOND)

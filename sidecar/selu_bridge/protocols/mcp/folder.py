"""Moves files in and out of a server's folder, through the helper beside the server."""

import asyncio
from collections.abc import AsyncIterator, Iterator
from contextlib import closing, contextmanager

from pydantic import TypeAdapter

from selu_bridge.protocols.base import MAX_FILES, ConnectionLostError, RequestFailedError, Upload
from selu_bridge.runtimes.stdio.helper_script import CHUNK_BYTES
from selu_bridge.runtimes.stdio.streams import Connection, Stdio, request

# More than one result holds, as some may be empty or too large.
_MOST_CHANGES = 2 * MAX_FILES
# The server can take the helper's place, so the helper's answers are not trusted either.
_CHANGES = TypeAdapter(list[tuple[str, int]])
_SIZE_OR_FAILURE: TypeAdapter[int | str | None] = TypeAdapter(int | str | None)


class Folder:
    """One server's folder. A connection stays open, because each call asks what has changed."""

    def __init__(self, stdio: Stdio) -> None:
        self._stdio = stdio
        self._lasting: Connection | None = None
        self._asking = asyncio.Lock()

    @property
    def is_open(self) -> bool:
        return self._lasting is not None and not self._lasting[0].at_eof()

    async def open(self) -> None:
        """Raises OSError while the helper does not listen."""
        self._lasting = self._lasting or await self._stdio.open_helper()

    async def changes(self) -> list[tuple[str, int]]:
        """The path and size of each file that the server has written since the last question."""
        if self._lasting is None:
            raise ConnectionLostError
        reader, writer = self._lasting
        async with self._asking:
            with _translating_errors():
                writer.write(request("changes", _MOST_CHANGES))
                return _CHANGES.validate_json(await reader.readline())

    async def put(self, upload: Upload) -> str:
        """Returns the path at which the server finds the file."""
        with _translating_errors():
            reader, writer = await self._stdio.open_helper()
            with closing(writer):
                writer.write(request("put", upload.filename))
                async for chunk in upload.chunks:
                    writer.write(chunk)
                    await writer.drain()
                writer.write_eof()
                await _answer(reader)
        return f"{self._stdio.folder}/{upload.filename}"

    async def get(self, path: str, seconds: float) -> AsyncIterator[bytes]:
        deadline = asyncio.get_running_loop().time() + seconds
        with _translating_errors():
            reader, writer = await self._stdio.open_helper()
            with closing(writer):
                writer.write(request("get", path))
                async with asyncio.timeout_at(deadline):
                    left = await _answer(reader)
                while left > 0:
                    async with asyncio.timeout_at(deadline):
                        data = await reader.readexactly(min(left, 4 * CHUNK_BYTES))
                    left -= len(data)
                    yield data

    def close(self) -> None:
        if self._lasting:
            self._lasting[1].close()


async def _answer(reader: asyncio.StreamReader) -> int:
    answer = _SIZE_OR_FAILURE.validate_json(await reader.readline())
    if isinstance(answer, str):
        raise RequestFailedError(f"In the server's folder: {answer}.", "no")
    return answer or 0


@contextmanager
def _translating_errors() -> Iterator[None]:
    try:
        yield
    except (OSError, EOFError, ValueError, RuntimeError) as error:
        raise ConnectionLostError from error

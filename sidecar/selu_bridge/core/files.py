"""Locks, reads and writes files, and notices their changes."""

import asyncio
import errno
import json
import os
import tempfile
from collections.abc import AsyncIterator, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TypeVar

from pydantic import BaseModel, ValidationError

from selu_bridge.core.errors import BridgeError, LaterFormatError

M = TypeVar("M", bound=BaseModel)


@contextmanager
def locked(file: Path, *, is_shared: bool = False, wait: bool = True) -> Iterator[None]:
    """Holds a lock on the file. If it is taken, waits or else raises BlockingIOError."""
    # Not at the top, because Windows lacks it.
    import fcntl

    with file.open("a+") as lock:
        kind = fcntl.LOCK_SH if is_shared else fcntl.LOCK_EX
        fcntl.flock(lock, kind if wait else kind | fcntl.LOCK_NB)
        yield


def is_disk_full(error: BaseException) -> bool:
    return isinstance(error, OSError) and error.errno in (errno.ENOSPC, errno.EDQUOT)


def stamp(file: Path) -> object:
    """Returns a value that changes whenever the file does, or None if there is no file."""
    try:
        status = file.stat()
    except FileNotFoundError:
        return None
    return (status.st_ino, status.st_mtime_ns, status.st_size)


def read_model(model: type[M], file: Path, advice: str) -> M | None:
    """Reads a JSON file, or returns None if there is none. `advice` is for a damaged one."""
    try:
        # Pydantic's own parser refuses a byte order mark, and paths that are not UTF-8.
        return model.model_validate(json.loads(file.read_bytes()))
    except FileNotFoundError:
        return None
    except OSError as error:
        raise BridgeError(f"Cannot read {file}: {error.strerror}.") from error
    except ValidationError as error:
        fault = error.errors()[0]
        cause = f"{'.'.join(map(str, fault['loc']))} {fault['msg']}".strip()
        if fault["loc"] == ("format",) and isinstance(fault["input"], int):
            raise LaterFormatError(file, fault["input"]) from None
        # Not chained, because pydantic's message quotes the file, which may hold tokens.
        raise BridgeError(f"Cannot read {file}: {cause}. {advice}") from None
    except ValueError as error:
        raise BridgeError(f"Cannot read {file}: {error}. {advice}") from None


async def write_chunks(
    file: Path, chunks: AsyncIterator[bytes], max_bytes: int, too_large: Exception
) -> int:
    """Streams into the file without blocking the event loop, and returns its size."""
    with await asyncio.to_thread(file.open, "wb") as stream:
        async for chunk in chunks:
            if stream.tell() + len(chunk) > max_bytes:
                raise too_large
            await asyncio.to_thread(stream.write, chunk)
        return stream.tell()


def write_privately(file: Path, text: str) -> None:
    """Replaces the file atomically, and makes it readable only by its owner."""
    descriptor, temporary = tempfile.mkstemp(".new", f"{file.name}.", file.parent)
    try:
        with os.fdopen(descriptor, "w", encoding="utf-8") as stream:
            stream.write(f"{text}\n")
            stream.flush()
            os.fsync(descriptor)
        Path(temporary).replace(file)
    finally:
        Path(temporary).unlink(missing_ok=True)

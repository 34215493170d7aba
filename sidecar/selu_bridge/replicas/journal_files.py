"""The journal's storage for replicas, since SQLite is unsafe on a shared disk."""

import asyncio
import json
import time
from collections.abc import Callable
from contextlib import suppress
from itertools import islice
from pathlib import Path
from typing import TypeVar

from selu_bridge.calls.journal_store import KEEP_SECONDS, Key, Record, store_failed
from selu_bridge.calls.outcome import Outcome
from selu_bridge.core.errors import LaterFormatError
from selu_bridge.core.files import is_disk_full, locked
from selu_bridge.core.jsontext import JsonObject, digest, encode

T = TypeVar("T")

_FORMAT = 1
_RECORDS = "*/*[0-9a-f]"
# Reading every record would slow a start. One that is missed is refused when it is used.
_CHECKED_AT_START = 1000


class FileStore:
    """A `JournalStore` with one file for each call: a line of JSON, and then the answer's body."""

    def __init__(self, folder: Path) -> None:
        folder.mkdir(mode=0o700, exist_ok=True)
        self._folder = folder
        for file in islice(folder.glob(_RECORDS), _CHECKED_AT_START):
            with suppress(FileNotFoundError, ValueError):
                _head(file)

    async def read(self, key: Key) -> Record | None:
        return await _run(lambda: _read(self._file(key)))

    async def write(self, key: Key, record: Record) -> None:
        await _run(lambda: self._write(key, record, unless_run=False))

    async def write_unless_run(self, key: Key, record: Record) -> Record | None:
        return await _run(lambda: self._write(key, record, unless_run=True))

    async def erase(self, owner: str) -> None:
        def erase() -> None:
            for file in self._folder.glob(_RECORDS):
                with suppress(FileNotFoundError, ValueError, LaterFormatError):
                    if _head(file).get("owner") == owner:
                        with locked(file.parent.with_suffix(".lock")):
                            if record := _read(file):
                                _replace(file, Record(record.fingerprint, record.outcome.erased()))

        await _run(erase)

    async def delete_expired(self) -> None:
        def delete() -> None:
            for file in self._folder.glob("*/*"):
                with suppress(FileNotFoundError, LaterFormatError):
                    if file.stat().st_mtime < time.time() - KEEP_SECONDS:
                        with suppress(ValueError):
                            _head(file)
                        file.unlink()

        await _run(delete)

    async def close(self) -> None:
        """Nothing stays open."""

    def _file(self, key: Key) -> Path:
        name = digest(*key)
        return self._folder / name[:2] / name[2:]

    def _write(self, key: Key, record: Record, unless_run: bool) -> Record | None:
        file = self._file(key)
        file.parent.mkdir(exist_ok=True)
        with locked(file.parent.with_suffix(".lock")):
            if (earlier := _read(file)) and unless_run and earlier.may_have_run:
                return earlier
            _replace(file, record)
        return None


def _replace(file: Path, record: Record) -> None:
    fingerprint, outcome, owner = record
    head = {"fingerprint": fingerprint.hex(), "status": outcome.status, "ran": outcome.ran}
    draft = file.with_suffix(".new")
    draft.write_bytes(
        b"%s\n%s" % (encode({"format": _FORMAT, **head, "owner": owner}), outcome.body)
    )
    draft.replace(file)


def _head(file: Path) -> JsonObject:
    with file.open("rb") as stream:
        return _parse_head(file, stream.readline())


def _parse_head(file: Path, line: bytes) -> JsonObject:
    head: JsonObject = json.loads(line)
    if head["format"] > _FORMAT:
        raise LaterFormatError(file, head["format"])
    return head


def _read(file: Path) -> Record | None:
    try:
        line, _, body = file.read_bytes().partition(b"\n")
    except FileNotFoundError:
        return None
    head = _parse_head(file, line)
    return Record(bytes.fromhex(head["fingerprint"]), Outcome(head["status"], body, head["ran"]))


async def _run(work: Callable[[], T]) -> T:
    try:
        return await asyncio.to_thread(work)
    except (OSError, ValueError, LaterFormatError) as error:
        raise store_failed(error, is_disk_full(error)) from error

"""The journal's storage for replicas, since SQLite is unsafe on a shared disk."""

import asyncio
import json
import time
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import TypeVar

from selu_bridge.calls.journal_store import KEEP_SECONDS, Key, Record, store_failed
from selu_bridge.calls.outcome import Outcome
from selu_bridge.core.files import locked
from selu_bridge.core.jsontext import digest, encode

T = TypeVar("T")


class FileStore:
    """A `JournalStore` with one file for each call: a line of JSON, and then the answer's body."""

    def __init__(self, folder: Path) -> None:
        folder.mkdir(mode=0o700, exist_ok=True)
        self._folder = folder

    async def read(self, key: Key) -> Record | None:
        return await _run(lambda: _read(self._file(key)))

    async def write(self, key: Key, record: Record) -> None:
        await _run(lambda: self._write(key, record, unless_run=False))

    async def write_unless_run(self, key: Key, record: Record) -> Record | None:
        return await _run(lambda: self._write(key, record, unless_run=True))

    async def delete_expired(self) -> None:
        def delete() -> None:
            for file in self._folder.glob("*/*"):
                with suppress(FileNotFoundError):
                    if file.stat().st_mtime < time.time() - KEEP_SECONDS:
                        file.unlink()

        await _run(delete)

    async def close(self) -> None:
        """Nothing stays open."""

    def _file(self, key: Key) -> Path:
        name = digest(*key)
        return self._folder / name[:2] / name[2:]

    def _write(self, key: Key, record: Record, unless_run: bool) -> Record | None:
        file, (fingerprint, outcome) = self._file(key), record
        head = {"fingerprint": fingerprint.hex(), "status": outcome.status, "ran": outcome.ran}
        file.parent.mkdir(exist_ok=True)
        with locked(file.parent.with_suffix(".lock")):
            if unless_run and (earlier := _read(file)) and earlier.may_have_run:
                return earlier
            draft = file.with_suffix(".new")
            draft.write_bytes(b"%s\n%s" % (encode({"format": 1, **head}), outcome.body))
            draft.replace(file)
        return None


def _read(file: Path) -> Record | None:
    try:
        line, _, body = file.read_bytes().partition(b"\n")
    except FileNotFoundError:
        return None
    head = json.loads(line)
    return Record(bytes.fromhex(head["fingerprint"]), Outcome(head["status"], body, head["ran"]))


async def _run(work: Callable[[], T]) -> T:
    try:
        return await asyncio.to_thread(work)
    except (OSError, ValueError) as error:
        raise store_failed(error) from error

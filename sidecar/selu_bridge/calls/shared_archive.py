"""The archive of several replicas: a file for each call, as SQLite is unsafe on a shared disk."""

import asyncio
import json
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import TypeVar

from selu_bridge.calls.archive import KEEP_SECONDS, Key, Record, cannot_keep, may_have_run
from selu_bridge.calls.outcome import Outcome
from selu_bridge.jsontext import digest, encode
from selu_bridge.state import locked

T = TypeVar("T")


class SharedArchive:
    """A file is a line of JSON, and then the answer's body."""

    def __init__(self, folder: Path) -> None:
        folder.mkdir(mode=0o700, exist_ok=True)
        self._folder = folder

    async def read(self, key: Key) -> Record | None:
        return await _run(lambda: _read(self._file(key)))

    async def write(self, key: Key, fingerprint: bytes, outcome: Outcome) -> None:
        def write() -> None:
            with self._locked(key) as file:
                _write(file, fingerprint, outcome)

        await _run(write)

    async def write_unless_run(
        self, key: Key, fingerprint: bytes, outcome: Outcome
    ) -> Record | None:
        def claim() -> Record | None:
            with self._locked(key) as file:
                if may_have_run(earlier := _read(file)):
                    return earlier
                _write(file, fingerprint, outcome)
            return None

        return await _run(claim)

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

    @contextmanager
    def _locked(self, key: Key) -> Iterator[Path]:
        file = self._file(key)
        file.parent.mkdir(exist_ok=True)
        with locked(file.parent.with_suffix(".lock")):
            yield file


def _read(file: Path) -> Record | None:
    try:
        line, _, body = file.read_bytes().partition(b"\n")
    except FileNotFoundError:
        return None
    head = json.loads(line)
    return bytes.fromhex(head["fingerprint"]), Outcome(head["status"], body, head["ran"])


def _write(file: Path, fingerprint: bytes, outcome: Outcome) -> None:
    head = {"fingerprint": fingerprint.hex(), "status": outcome.status, "ran": outcome.ran}
    draft = file.with_suffix(".new")
    draft.write_bytes(b"%s\n%s" % (encode({"format": 1, **head}), outcome.body))
    draft.replace(file)


async def _run(work: Callable[[], T]) -> T:
    try:
        return await asyncio.to_thread(work)
    except (OSError, ValueError) as error:
        raise cannot_keep(error) from error

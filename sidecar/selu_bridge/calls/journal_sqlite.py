"""The journal's storage for a single sidecar."""

import asyncio
import sqlite3
import time
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import TypeVar

from selu_bridge.calls.journal_store import KEEP_SECONDS, Key, Record, store_failed
from selu_bridge.calls.outcome import Outcome
from selu_bridge.core.errors import BridgeError

T = TypeVar("T")

_SCHEMA = """
PRAGMA journal_mode = WAL;
PRAGMA synchronous = NORMAL;
PRAGMA secure_delete = ON;
CREATE TABLE IF NOT EXISTS calls (
    tenant TEXT NOT NULL,
    call_id TEXT NOT NULL,
    fingerprint BLOB NOT NULL,
    changed_at REAL NOT NULL,
    status INTEGER NOT NULL,
    body BLOB NOT NULL,
    ran TEXT NOT NULL,
    PRIMARY KEY (tenant, call_id)
);
PRAGMA user_version = 1;
"""


class SqliteStore:
    """A `JournalStore` in one SQLite file."""

    def __init__(self, file: Path) -> None:
        file.touch(mode=0o600)
        try:
            self._database = sqlite3.connect(file, isolation_level=None, check_same_thread=False)
            self._database.executescript(_SCHEMA)
        except sqlite3.Error as error:
            raise BridgeError(
                f"Cannot open {file}: {error}. Deleting it loses only the last day's outcomes."
            ) from error
        # A single thread, so that a call's two writes stay in order.
        self._thread = ThreadPoolExecutor(1, "journal")

    async def read(self, key: Key) -> Record | None:
        return await self._run(lambda: self._read(key))

    async def write(self, key: Key, record: Record) -> None:
        await self._run(lambda: self._write(key, record))

    async def write_unless_run(self, key: Key, record: Record) -> Record | None:
        def claim() -> Record | None:
            if (earlier := self._read(key)) and earlier.may_have_run:
                return earlier
            self._write(key, record)
            return None

        return await self._run(claim)

    def _read(self, key: Key) -> Record | None:
        query = "SELECT fingerprint, status, body, ran FROM calls WHERE tenant = ? AND call_id = ?"
        row = self._database.execute(query, key).fetchone()
        return Record(row[0], Outcome(*row[1:])) if row else None

    def _write(self, key: Key, record: Record) -> None:
        fingerprint, outcome = record
        values = (*key, fingerprint, time.time(), outcome.status, outcome.body, outcome.ran)
        self._database.execute("REPLACE INTO calls VALUES (?, ?, ?, ?, ?, ?, ?)", values).close()

    async def delete_expired(self) -> None:
        query = "DELETE FROM calls WHERE changed_at < ?"
        await self._run(lambda: self._database.execute(query, [time.time() - KEEP_SECONDS]).close())

    async def close(self) -> None:
        await self._run(self._database.close)
        self._thread.shutdown()

    async def _run(self, work: Callable[[], T]) -> T:
        try:
            return await asyncio.get_running_loop().run_in_executor(self._thread, work)
        except sqlite3.Error as error:
            raise store_failed(error) from error

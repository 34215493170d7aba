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
from selu_bridge.core.errors import BridgeError, LaterFormatError

T = TypeVar("T")

_FORMAT = 1
# `owners` is a table of its own, so that earlier versions can still write to `calls`.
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
CREATE TABLE IF NOT EXISTS owners (
    tenant TEXT NOT NULL,
    call_id TEXT NOT NULL,
    owner TEXT NOT NULL,
    PRIMARY KEY (tenant, call_id)
) WITHOUT ROWID;
"""


class SqliteStore:
    """A `JournalStore` in one SQLite file."""

    def __init__(self, file: Path) -> None:
        file.touch(mode=0o600)
        try:
            self._database = sqlite3.connect(file, isolation_level=None, check_same_thread=False)
            [found] = self._database.execute("PRAGMA user_version").fetchone()
            if found > _FORMAT:
                self._database.close()
                raise LaterFormatError(file, found)
            self._database.executescript(_SCHEMA)
            if found < _FORMAT:
                self._database.execute(f"PRAGMA user_version = {_FORMAT}")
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
        fingerprint, outcome, owner = record
        if owner:
            self._database.execute("REPLACE INTO owners VALUES (?, ?, ?)", (*key, owner)).close()
        values = (*key, fingerprint, time.time(), outcome.status, outcome.body, outcome.ran)
        self._database.execute("REPLACE INTO calls VALUES (?, ?, ?, ?, ?, ?, ?)", values).close()

    async def erase(self, owner: str) -> None:
        def erase() -> None:
            query = "SELECT tenant, call_id FROM owners WHERE owner = ?"
            for key in self._database.execute(query, [owner]).fetchall():
                if record := self._read(key):
                    self._write(key, Record(record.fingerprint, record.outcome.erased()))
            self._database.execute("DELETE FROM owners WHERE owner = ?", [owner]).close()
            # The write-ahead log still holds the answers.
            self._database.execute("PRAGMA wal_checkpoint(TRUNCATE)").close()

        await self._run(erase)

    async def delete_expired(self) -> None:
        def delete() -> None:
            query = "DELETE FROM calls WHERE changed_at < ?"
            self._database.execute(query, [time.time() - KEEP_SECONDS]).close()
            self._database.execute(
                "DELETE FROM owners WHERE NOT EXISTS (SELECT 1 FROM calls "
                "WHERE calls.tenant = owners.tenant AND calls.call_id = owners.call_id)"
            ).close()

        await self._run(delete)

    async def close(self) -> None:
        await self._run(self._database.close)
        self._thread.shutdown()

    async def _run(self, work: Callable[[], T]) -> T:
        try:
            return await asyncio.get_running_loop().run_in_executor(self._thread, work)
        except sqlite3.Error as error:
            is_full = getattr(error, "sqlite_errorcode", None) == sqlite3.SQLITE_FULL
            raise store_failed(error, is_full) from error

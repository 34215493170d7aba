"""A store that a later version wrote stops the sidecar, and stays as it is."""

import os
import sqlite3
from contextlib import closing
from functools import partial

import pytest

from selu_bridge.calls.journal_sqlite import SqliteStore
from selu_bridge.calls.journal_store import Record
from selu_bridge.calls.outcome import Outcome
from selu_bridge.core.errors import CallError, LaterFormatError
from selu_bridge.replicas.journal_files import FileStore
from support.capabilities import PROBE

LISTS = ["tenants.json", "packages.json", "installations.json"]
slow = partial(pytest.param, marks=pytest.mark.slow)
RECORD = Record(b"same", Outcome(200, b"{}", "yes"))


@pytest.mark.parametrize("name", ["format.json", "serving.json", *map(slow, LISTS)])
def test_a_state_file(cli, tmp_path, name):
    (tmp_path / name).write_text('{"format": 2}')
    done = cli(
        "serve", "--runtime=process", "--port=0", "--state", tmp_path, "--capabilities", PROBE
    )

    assert (done.returncode, f"{name}: it has format 2" in done.stderr) == (1, True)
    assert (tmp_path / name).read_text() == '{"format": 2}'


def test_the_journal(tmp_path):
    file = tmp_path / "calls.sqlite3"
    with closing(sqlite3.connect(file)) as database:
        database.executescript("CREATE TABLE later (a); PRAGMA user_version = 2;")
    before = file.read_bytes()

    with pytest.raises(LaterFormatError, match="it has format 2"):
        SqliteStore(file)
    assert file.read_bytes() == before


@pytest.mark.anyio
async def test_a_replicas_record(tmp_path):
    store, key = FileStore(tmp_path), ("tenant", "call")
    await store.write(key, RECORD)
    [file] = tmp_path.glob("*/*")
    file.write_bytes(b'{"format": 2}\n')
    os.utime(file, (0, 0))

    for write in (store.write, store.write_unless_run):
        with pytest.raises(CallError, match="it has format 2"):
            await write(key, RECORD)
    await store.delete_expired()
    await store.erase("anyone")
    with pytest.raises(LaterFormatError):
        FileStore(tmp_path)
    assert file.read_bytes() == b'{"format": 2}\n'

"""`selu-bridge status`, `backup` and `restore`."""

import pytest

from support.capabilities import SHARED, write_probe

NOTE = {"path": "$SELU_BRIDGE_DATA/note"}


@pytest.fixture
def folder(tmp_path):
    return write_probe(tmp_path / "served", "notes", bridge={"storage": True}, sharing=SHARED)


def test_status_backup_and_restore(start_sidecar, runtime, cli_main, folder, tmp_path):
    api = start_sidecar(runtime, folder)
    state = ("--state", api.state.folder)
    api.result("notes/file", NOTE | {"text": "then"}, site="../a b")
    assert "notes  idle" in cli_main("status", *state).stdout

    [backup] = cli_main("backup", tmp_path / "backups", *state).stdout.splitlines()
    assert backup == f"{tmp_path}/backups/default/notes...%2Fa%20b.tar.gz"
    assert "not empty" in cli_main("backup", tmp_path / "backups", *state).stderr
    api.result("notes/file", NOTE | {"text": "now"}, site="../a b")
    assert "no backup" in cli_main("restore", __file__, *state).stderr
    for options in ((), ("--site-id", "copy")):
        assert cli_main("restore", backup, *options, *state).returncode == 0
    assert [api.result("notes/file", NOTE, site=site) for site in ("../a b", "copy")] == [
        {"text": "then"}
    ] * 2

    api.stop()
    stopped = cli_main("status", *state)
    assert (stopped.returncode, "No sidecar answers" in stopped.stderr) == (1, True)

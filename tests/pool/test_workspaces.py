"""The expiry of workspaces."""

import os

import pytest

from support import eventually
from support.capabilities import ENVIRONMENT, write_probe


@pytest.mark.slow
def test_a_refused_call_does_not_renew_an_overfull_workspace(start_sidecar, tmp_path):
    folder = write_probe(tmp_path, "desk", **ENVIRONMENT)
    api = start_sidecar("process", folder, SELU_BRIDGE_MAX_VOLUME_MB=1)
    api.error("desk/fill", {"megabytes": 2, "seconds": 24})
    # This one has waited for the first container to go.
    api.error("desk/fill", {"megabytes": 0})
    [marker] = api.state.folder.glob("sessions/*")
    os.utime(marker, (0, 0))

    assert api.error("desk/fill", {"megabytes": 0})["code"] == "storage_full"
    assert marker.stat().st_mtime == 0


@pytest.mark.slow
def test_every_workspace_expires_whatever_else_fails(start_sidecar, tmp_path):
    write_probe(tmp_path, "desk", **ENVIRONMENT)
    write_probe(tmp_path, "dud", bridge={"command": ["python", "-c", "exit(1)"]}, **ENVIRONMENT)
    api = start_sidecar("process", tmp_path)
    api.error("dud/about")
    api.result("desk/about")
    write_probe(tmp_path, "desk")
    api.catalog()
    api.result("desk/about")
    api.stop()
    workspaces = lambda: list(api.state.folder.glob("volumes/*-workspace-*"))
    assert len(workspaces()) == 2

    (api.state.folder / "sessions/unreadable").mkdir()
    for marker in api.state.folder.glob("sessions/*"):
        os.utime(marker, (0, 0))
    api.start()
    eventually(lambda: not workspaces())

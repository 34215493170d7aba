"""A running sidecar follows installs, updates and removals."""

import shutil

import pytest

from selu_bridge.local.daemon import accepts
from support import eventually
from support.capabilities import PROBE, SHARED, write_probe


@pytest.mark.slow
def test_a_running_sidecar_follows_install_update_and_remove(
    start_sidecar, runtime, cli_main, tmp_path
):
    def write(parent):
        folder = write_probe(tmp_path / parent, "notes", sharing=SHARED, bridge={"storage": True})
        for name in ("main.py", "Dockerfile"):
            shutil.copy(PROBE / name, folder)
        return folder

    def run(*arguments):
        done = cli_main(*arguments, "--state", api.state.folder, "--runtime", runtime)
        assert done.returncode == 0, done.stderr

    def note(**arguments):
        return api.result("notes/file", {"path": "$SELU_BRIDGE_DATA/note", **arguments})

    api = start_sidecar(runtime, PROBE)
    first, second = write("first"), write("second")
    run("install", first)
    note(text="kept")
    instance = api.result("notes/about")["instance"]

    (first / "main.py").write_text(f"{(PROBE / 'main.py').read_text()}# A new version.\n")
    run("update", "notes", first)
    assert api.result("notes/about")["instance"] != instance
    assert note() == {"text": "kept"}

    run("remove", "notes")
    assert api.error("notes/about")["code"] == "unknown_tool"
    [removed] = api.state.packages()
    run("install", second)
    assert "failure" in note()

    if runtime == "kubernetes":
        options = ("--delete-data", "--state", api.state.folder, "--runtime", runtime)
        assert "its claims with kubectl" in cli_main("remove", "notes", *options).stderr
        return
    run("remove", "notes", "--delete-data")
    run("update", removed.handle, first)
    assert note() == {"text": "kept"}

    run("remove", "notes", "--delete-data")
    assert api.error("notes/about")["code"] == "unknown_tool"
    assert list(api.state.folder.glob("volumes/*-notes-*")) == []
    assert list(api.state.packages_folder.iterdir()) == []


def test_a_damaged_list_stops_nothing_and_a_removal_needs_no_call(
    start_sidecar, cli_main, tmp_path
):
    api = start_sidecar("process", PROBE)
    options = ("--state", api.state.folder, "--runtime", "process")
    cli_main("install", write_probe(tmp_path, "notes"), *options)
    about = api.result("notes/about")
    intact = api.state.packages_file.read_text()
    api.state.packages_file.write_text("{")
    assert api.result("notes/about")["instance"] == about["instance"]
    assert "is not in effect yet" in api.log.read_text()

    api.state.packages_file.write_text(intact)
    cli_main("remove", "notes", *options)
    eventually(lambda: not accepts(int(about["environment"]["PORT"])))

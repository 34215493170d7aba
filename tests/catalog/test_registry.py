"""A running sidecar notices capability folders that are added or moved."""

import shutil

import pytest

from support.capabilities import SHARED, write_probe

NOTE = {"path": "$SELU_BRIDGE_DATA/note"}


@pytest.fixture
def folder(tmp_path):
    return write_probe(tmp_path / "capabilities", "probe", sharing=SHARED, bridge={"storage": True})


def test_a_new_capability_needs_no_restart(start_sidecar, folder):
    api = start_sidecar("process", folder.parent)
    write_probe(folder.parent, "newcomer")
    api.catalog()

    assert api.result("newcomer/echo", {"a": 1}) == {"a": 1}


def test_another_folder_with_the_same_id_gets_no_data_until_the_operator_says_so(
    start_sidecar, folder
):
    api = start_sidecar("process", folder.parent)
    api.result("probe/file", NOTE | {"text": "mine"})
    ties = api.state.installations_file.read_text()
    moved = shutil.move(folder, folder.with_name("moved"))

    assert f"also has data from {folder}" in api.catalog()["problems"][0]["message"]
    assert "failure" in api.result("probe/file", NOTE)

    api.state.installations_file.write_text(ties.replace(str(folder), str(moved)))
    assert api.catalog()["problems"] == []
    assert api.result("probe/file", NOTE) == {"text": "mine"}

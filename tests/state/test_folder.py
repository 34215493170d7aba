"""The installation ids in a state folder, which tie capabilities to their data."""

import os

import pytest

from selu_bridge.core.errors import BridgeError
from selu_bridge.state.folder import State


@pytest.fixture
def state(tmp_path):
    return State(tmp_path)


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_the_id_stays_after_an_editor_has_saved_the_file(state, encoding):
    before = state.installation("notes", "/srv/notes")
    state.installations_file.write_text(
        state.installations_file.read_text(), encoding, None, "\r\n"
    )

    assert state.installation("notes", "/srv/notes") == before


def test_a_folder_whose_name_is_not_utf_8_keeps_its_id(state):
    folder = os.fsdecode(b"/srv/b\xfccher")

    assert state.installation("notes", folder) == state.installation("notes", folder)


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("{", "line 1 column 2.*restore it from a backup"),
        ('{"format": 2, "installations": {}}', "has format 2.*Run the version .* that wrote it"),
    ],
)
def test_a_file_that_cannot_be_read_is_named_and_kept(state, text, cause):
    state.installations_file.write_text(text)

    with pytest.raises(BridgeError, match=f"installations.json: .*{cause}"):
        state.installation("notes", "/srv/notes")
    assert state.installations_file.read_text() == text

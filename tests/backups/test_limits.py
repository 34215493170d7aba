"""A backup folder that would fill the disk or the memory is refused before it is read."""

import gzip
import os
import tarfile

import pytest

from selu_bridge.backups import state_archive
from selu_bridge.backups.index import INDEX, find_backup
from selu_bridge.core.errors import BridgeError
from selu_bridge.state.folder import State


@pytest.mark.parametrize(
    ("kind", "cause"), [(tarfile.REGTYPE, "has room for"), (tarfile.XHDTYPE, "header is over")]
)
def test_a_state_archive_that_cannot_fit_is_not_unpacked(tmp_path, kind, cause):
    header, state = tarfile.TarInfo("token"), State(tmp_path / "state")
    header.type, header.size = kind, 2**60
    (tmp_path / "state.tar.gz").write_bytes(gzip.compress(header.tobuf(tarfile.GNU_FORMAT)))

    with pytest.raises(BridgeError, match=cause), state_archive.unpacked(tmp_path, state):
        pass
    assert [*state.folder.iterdir()] == []


def test_an_index_over_its_limit_is_not_read(tmp_path):
    (tmp_path / INDEX).touch()
    os.truncate(tmp_path / INDEX, 64 * 2**20 + 1)

    with pytest.raises(BridgeError, match="is over 64 MB"):
        find_backup(tmp_path)

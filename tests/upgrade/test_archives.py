"""The archived releases are what their commits hold."""

import io
import subprocess
import tarfile

import pytest

from support import ROOT
from upgrade.versions import PATHS, RELEASES, archive_of


def files_in(content):
    with tarfile.open(fileobj=io.BytesIO(content)) as archive:
        return {
            entry.name: archive.extractfile(entry).read() for entry in archive if entry.isfile()
        }


@pytest.mark.parametrize(("release", "commit"), RELEASES.items())
def test_an_archive_equals_its_commit(release, commit):
    git = lambda *arguments: subprocess.run(["git", *arguments], cwd=ROOT, capture_output=True)
    if git("cat-file", "-e", f"{commit}^{{commit}}").returncode:
        pytest.skip(f"needs the commit {commit}, which a shallow clone lacks")

    assert files_in(archive_of(release).read_bytes()) == files_in(
        git("archive", commit, *PATHS).stdout
    )

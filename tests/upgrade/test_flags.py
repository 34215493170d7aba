"""Every command and flag of an archived release still exists."""

import pytest

from upgrade.versions import RELEASES, TODAY, Release

pytestmark = pytest.mark.integration


@pytest.mark.parametrize("release", RELEASES)
def test_every_command_keeps_its_flags(release):
    flags = Release(release).flags()

    assert {"serve --reload", "tenant add --restore"} <= flags
    assert flags - TODAY.flags() == set()

import pytest

from support.wp_cli import Wp


@pytest.fixture
def wp(site):
    return Wp(site, site.folder / "wp-cli")

import pytest

from selu_bridge.images.for_wrapping import untag
from selu_bridge.runtimes.docker.images import tag_for


@pytest.fixture
def wrap(cli_main, tmp_path):
    """Wraps into `tmp_path`, and removes the images afterwards."""
    yield lambda source, *more: cli_main("wrap", source, "--into", tmp_path, *more)
    for folder in tmp_path.iterdir():
        untag(tag_for(folder.name, folder))

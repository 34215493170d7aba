"""A rebuild of unchanged files keeps the image's id, which the tools' pins include."""

import secrets

import pytest

from offline.stand_ins import docker_client
from selu_bridge.images.base_image import ensure_base_image
from selu_bridge.images.docker_build import build_image

pytestmark = [pytest.mark.docker, pytest.mark.slow]


@pytest.fixture
def build(docker, tmp_path, monkeypatch):
    """Builds `tmp_path/context` under a tag, on a client that has buildx, and returns the id."""
    ensure_base_image(print)
    (tmp_path / "cli-plugins").symlink_to(docker_client() / "usr/libexec/docker/cli-plugins")
    monkeypatch.setenv("DOCKER_CONFIG", str(tmp_path))
    monkeypatch.delenv("DOCKER_BUILDKIT", raising=False)
    repository, file = f"selu-test/{secrets.token_hex(4)}", tmp_path / "context/Dockerfile"
    file.parent.mkdir()
    file.with_name("data").write_text(repository)
    made = set()

    def build(tag, copy="COPY data /data"):
        file.write_text(f"FROM selu-bridge-python\n{copy}\nRUN cp /data /again\n")
        build_image(docker, file, f"{repository}:{tag}", {})
        made.add(image := docker.inspect_image(f"{repository}:{tag}")["Id"])
        return image

    yield build
    for image in made:
        docker.remove_image(image, force=True)


def test_buildkit_keeps_the_id(build):
    first = build("1", "COPY --chmod=644 data /data")

    assert [build(tag, "COPY --chmod=644 data /data") for tag in "12"] == [first, first]


def test_an_image_of_the_legacy_builder_stays_until_it_changes(build, docker, monkeypatch):
    with monkeypatch.context() as before_buildx:
        before_buildx.setenv("DOCKER_BUILDKIT", "0")
        first = build("1")

    assert [build("1"), build("2")] == [first, first]
    changed = build("3", "COPY --chmod=600 data /data")
    assert changed != first
    assert build("3", "COPY --chmod=600 data /data") == changed

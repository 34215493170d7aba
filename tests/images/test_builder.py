"""`selu-bridge build`, and the choice of the base image."""

import pytest

from selu_bridge.images import base_image
from selu_bridge.runtimes.docker import images
from support import WORKSHOP
from support.capabilities import load, write_probe

pytestmark = pytest.mark.docker


def test_build_never_uses_the_manifests_tag(cli_main, docker):
    done = cli_main("build", WORKSHOP)
    workshop = load(WORKSHOP)

    assert done.returncode == 0
    assert images.own_tag(workshop) in done.stdout
    assert docker.images(images.own_tag(workshop))
    assert docker.images(images.BASE_IMAGE)
    assert not docker.images(workshop.manifest.image)


def test_a_failed_build_shows_why(cli_main, tmp_path):
    folder = write_probe(tmp_path, "probe")
    (folder / "Dockerfile").write_text("FROM selu-bridge-python\nCOPY absent.py /app/\n")
    done = cli_main("build", folder)

    assert done.returncode == 1
    assert "absent.py" in done.stderr


def test_offline_nothing_is_pulled(cli_main, tmp_path):
    folder = write_probe(tmp_path, "probe", image="registry.invalid/probe:1")
    done = cli_main("build", folder, env={"SELU_BRIDGE_OFFLINE": "1"})

    assert done.returncode == 1
    assert "SELU_BRIDGE_OFFLINE forbids" in done.stderr


@pytest.mark.parametrize(
    ("offline", "registry_answers", "pulled", "base"),
    [
        ("1", None, [], "selu-bridge-host-python:"),
        ("", False, [], "selu-bridge-host-python:"),
        ("", True, [("pull", "python:3.12-slim")], "python:3.12-slim"),
    ],
)
def test_the_base_image_is_the_official_one_where_a_registry_answers(
    monkeypatch, offline, registry_answers, pulled, base
):
    """The registry is the far side of the internet, so its two calls are stood in for."""
    commands = []
    monkeypatch.setenv("SELU_BRIDGE_OFFLINE", offline)
    monkeypatch.setattr(base_image, "registry_answers", lambda: registry_answers)
    monkeypatch.setattr(base_image, "inspect", lambda *_: None)
    monkeypatch.setattr(base_image, "run_docker", lambda *command: commands.append(command))

    base_image.ensure_base_image(print, "selu-bridge-test-absent")

    assert commands[:-1] == pulled
    assert any(argument.startswith(f"PYTHON={base}") for argument in commands[-1])

"""The images and volumes of installed packages, on Docker."""

import secrets
import shutil
from contextlib import suppress

import pytest
from docker.errors import NotFound

from selu_bridge.core.errors import BridgeError
from selu_bridge.core.limits import Limits
from selu_bridge.images import builder
from selu_bridge.packages.installer import Installer
from selu_bridge.packages.sources import PackageSource
from selu_bridge.runtimes.docker import images
from support import FIXTURES
from support.inputs.packages import registry_routes, serving, tar_gz

pytestmark = pytest.mark.docker


@pytest.fixture
def installer(state, monkeypatch):
    monkeypatch.setenv("SELU_BRIDGE_OFFLINE", "1")
    installer = Installer(state, Limits(), print, with_images=True)
    yield installer
    for package in state.packages():
        installer.remove(package.handle, delete_data=True)


@pytest.fixture
def checkout(tmp_path):
    return shutil.copytree(FIXTURES / "library-agent", tmp_path / "agent")


def tags(docker, package):
    found = docker.images(f"selu-bridge/*:{package.key}-*")
    return sorted(tag for image in found for tag in image["RepoTags"] if package.key in tag)


@pytest.mark.slow
def test_a_checkout_is_built_and_a_failed_update_leaves_its_image(
    installer, checkout, served, docker
):
    package = installer.install(PackageSource(str(checkout)))
    capability, _ = served()["loan-desk"]
    image, before = images.find_image(docker, capability), tags(docker, package)
    container = docker.create_container(image, ["cat", "/shelf"])
    try:
        docker.start(container)
        docker.wait(container)
        assert docker.logs(container) == b"from the base\n"
    finally:
        docker.remove_container(container, force=True)

    (checkout / "capabilities/desk/container/server.py").unlink()
    with pytest.raises(BridgeError, match=r"(?s)server.py.*town-library is as it was"):
        installer.update("town-library", PackageSource(str(checkout)))

    assert images.find_image(docker, served()["loan-desk"][0]) == image
    assert (capability.build_context / "server.py").exists()
    assert tags(docker, package) == before
    installer.remove("town-library", delete_data=False)
    assert (len(before), tags(docker, package)) == (2, [])


@pytest.mark.parametrize(
    "recipe",
    [
        "FROM {image}",
        "ARG FIRST={image}\nFROM $FIRST",
        "FROM selu-bridge-python\nCOPY --from={image} /a /a",
    ],
)
def test_offline_a_build_contacts_no_registry(installer, checkout, state, recipe):
    container = checkout / "capabilities/desk/container"
    (container / "Dockerfile.base").unlink()
    with serving({}) as (host, asked):
        (container / "Dockerfile").write_text(recipe.format(image=f"{host}/python:3"))
        with pytest.raises(BridgeError, match=f"{host}/python:3.*SELU_BRIDGE_OFFLINE forbids"):
            installer.install(PackageSource(str(checkout)))

    assert (asked, state.packages()) == ([], [])


def test_a_pulled_image_is_pinned_until_an_update(installer, served, docker, tmp_path, monkeypatch):
    routes = registry_routes("notes", "1", secrets.token_bytes(8))
    moved = registry_routes("notes", "1", secrets.token_bytes(8))
    first = second = None
    with serving(routes) as (host, asked):
        manifest = f"id: notes\nimage: {host}/notes:1\n".encode()
        (tmp_path / "agent.tar.gz").write_bytes(tar_gz(("capabilities/a/manifest.yaml", manifest)))
        source = PackageSource(str(tmp_path / "agent.tar.gz"))
        with pytest.raises(BridgeError, match="SELU_BRIDGE_OFFLINE forbids"):
            installer.install(source)
        assert asked == []

        # Only the pull goes online, and only to the registry above.
        monkeypatch.setattr(builder, "ensure_base_image", lambda _: None)
        monkeypatch.delenv("SELU_BRIDGE_OFFLINE")
        try:
            installer.install(source)
            # The engine is asked, because the two image stores give one image different ids.
            first = docker.inspect_image(f"{host}/notes:1")["Id"]
            # The containerd store keeps no image without a name.
            docker.tag(first, f"{host}/notes", "first")
            routes |= moved
            docker.pull(f"{host}/notes:1")
            second = docker.inspect_image(f"{host}/notes:1")["Id"]
            assert second != first
            assert images.find_image(docker, served()["notes"][0]) == first

            docker.tag(first, f"{host}/notes", "1")
            installer.update("notes", source)
            assert images.find_image(docker, served()["notes"][0]) == second

            # To another package it is an image that was here already, whatever its digests say.
            docker.tag(first, f"{host}/notes", "1")
            installer.remove("notes", delete_data=True)
            asked.clear()
            installer.install(source)
            installer.update("notes", source)
            assert (asked, images.find_image(docker, served()["notes"][0])) == ([], first)
        finally:
            for image in filter(None, (first, second)):
                with suppress(NotFound):
                    docker.remove_image(image, force=True)


def test_data_is_deleted_from_under_a_running_container(installer, checkout, served, docker):
    container = checkout / "capabilities/desk/container"
    (container / "Dockerfile.base").unlink()
    (container / "Dockerfile").write_text("FROM selu-bridge-python\n")
    installer.install(PackageSource(str(checkout)))
    installation = served()["loan-desk"][1]
    volume = f"selu-bridge-loan-desk-{installation}-storage-0"
    running = docker.create_container(
        images.BASE_IMAGE,
        ["python", "-c", "import time; time.sleep(300)"],
        labels={"selu-bridge.installation": installation},
        host_config=docker.create_host_config(binds=[f"{volume}:/data"], network_mode="none"),
    )
    docker.start(running)

    handle = installer.remove("town-library", delete_data=False).handle
    assert docker.inspect_volume(volume)
    installer.remove(handle, delete_data=True)
    with pytest.raises(NotFound):
        docker.inspect_volume(volume)

"""Keeps an image's own VOLUMEs in memory. Docker would put them on disk with no limit."""

import contextlib
import posixpath
from collections.abc import Iterator
from pathlib import PurePosixPath

import docker

from selu_bridge.core.jsontext import JsonObject
from selu_bridge.runtimes.docker import helper_containers, spec
from selu_bridge.runtimes.docker.volumes import prepare_volume
from selu_bridge.runtimes.launch import Volume


def add_mounts(config: JsonObject, image: JsonObject) -> list[str]:
    """Adds a tmpfs to `config` for each VOLUME of the image, and returns their paths."""
    settings = config["HostConfig"]
    declared = {posixpath.normpath(f"/{path.lstrip('/')}") for path in image.get("Volumes") or {}}
    ours = {*settings["Tmpfs"], *(mount["Target"] for mount in settings["Mounts"])}
    paths = sorted(declared - ours)
    for path in paths:
        # What is written counts as the container's memory, so half is left for its processes.
        size = settings["Memory"] // 2 // len(paths)
        settings["Mounts"].append(spec.memory_mount(path, f"size={size},nosuid,nodev"))
    # Keep the image's own HOME if it lies in such a volume, as it is then writable.
    for variable in image.get("Env") or []:
        name, _, value = variable.partition("=")
        if name == "HOME" and any(PurePosixPath(value).is_relative_to(path) for path in declared):
            config["Env"] = [entry for entry in config["Env"] if not entry.startswith("HOME=")]
    return paths


@contextlib.contextmanager
def filled(
    api: docker.APIClient, container: str, paths: list[str], labels: dict[str, str]
) -> Iterator[None]:
    """Copies the image's files into those volumes. Start the container inside the block."""
    if not paths:
        yield
        return
    try:
        # A tmpfs volume is emptied when no running container mounts it, so a helper holds it.
        holding = {"NetworkMode": "none", "VolumesFrom": [container]}
        helper_containers.start(api, container, labels, ["import signal; signal.pause()"], holding)
        created = api.inspect_container(container)
        names = {mount["Destination"]: mount.get("Name") for mount in created["Mounts"]}
        for path in paths:
            prepare_volume(api, Volume("cache", names[path], path, ""), created["Image"], labels)
        yield
    finally:
        helper_containers.remove(api, container)

"""Creates, measures, copies and removes named volumes."""

import contextlib
import io
import os
import tarfile
import time
from collections.abc import Iterable
from http import HTTPStatus
from pathlib import Path

import docker
from docker.errors import APIError, NotFound

from selu_bridge.runtimes import disk_usage
from selu_bridge.runtimes.base import RuntimeFault
from selu_bridge.runtimes.conventions import UID
from selu_bridge.runtimes.docker import engine, spec
from selu_bridge.runtimes.docker.images import BASE_IMAGE
from selu_bridge.runtimes.launch import Volume

_RELEASE_SECONDS = 30


def _mounted(
    api: docker.APIClient, volume: Volume, image_id: str, labels: dict[str, str]
) -> contextlib.AbstractContextManager[str]:
    """Gives access to a volume through a container that never starts, so no image code runs."""
    api.create_volume(volume.name, labels=labels)
    mount = {"Type": "volume", "Source": volume.name, "Target": volume.path}
    config = {"Image": image_id, "Cmd": ["-"], "Labels": labels, "HostConfig": {"Mounts": [mount]}}
    return engine.temporary_container(api, config)


def prepare_volume(
    api: docker.APIClient, volume: Volume, image_id: str, labels: dict[str, str]
) -> None:
    """Creates a volume, and hands it to the capability's user by unpacking a folder over it."""
    with _mounted(api, volume, image_id, labels) as container:
        folder = tarfile.TarInfo(volume.path.lstrip("/"))
        folder.type, folder.mode, folder.uid, folder.gid = tarfile.DIRTYPE, 0o755, UID, UID
        archive = io.BytesIO()
        with tarfile.open(fileobj=archive, mode="w") as tar:
            tar.addfile(folder)
        api.put_archive(container, "/", archive.getvalue())


def export_volume(api: docker.APIClient, volume: Volume, labels: dict[str, str], tar: Path) -> None:
    with _mounted(api, volume, BASE_IMAGE, labels) as container, tar.open("wb") as file:
        file.writelines(api.get_archive(container, volume.path)[0])


def import_volume(api: docker.APIClient, volume: Volume, labels: dict[str, str], tar: Path) -> None:
    owned = tar.with_suffix(".owned")
    with tarfile.open(tar) as source, tarfile.open(owned, "w") as target:
        for entry in source:
            entry.uid = entry.gid = UID
            target.addfile(entry, source.extractfile(entry) if entry.isreg() else None)
    with _mounted(api, volume, BASE_IMAGE, labels) as container, owned.open("rb") as file:
        api.put_archive(container, "/", file)


def remove_volume(api: docker.APIClient, name: str) -> None:
    with contextlib.suppress(NotFound):
        api.remove_volume(name)


def remove_installations(installations: Iterable[str]) -> None:
    """Removes their containers and volumes. Retries, as a running sidecar may still start one."""
    deadline = time.monotonic() + _RELEASE_SECONDS
    with engine.connect() as api, engine.engine_faults():
        for installation in installations:
            while not _try_to_remove(api, installation):
                if time.monotonic() > deadline:
                    raise RuntimeFault("A container that is not ours still uses a volume.")
                time.sleep(0.2)


def _try_to_remove(api: docker.APIClient, installation: str) -> bool:
    labelled = {"label": f"{spec.INSTALLATION_LABEL}={installation}"}
    try:
        for container in api.containers(all=True, filters=labelled):
            api.remove_container(container["Id"], force=True, v=True)
        for volume in api.volumes(filters={"name": f"-{installation}-"})["Volumes"] or []:
            api.remove_volume(volume["Name"])
    except APIError as error:
        if error.status_code in (HTTPStatus.NOT_FOUND, HTTPStatus.CONFLICT):
            return False
        raise
    return True


def measure_volume(api: docker.APIClient, name: str, labels: dict[str, str]) -> int:
    try:
        folder = api.inspect_volume(name)["Mountpoint"]
    except NotFound:
        return 0
    if os.geteuid() == 0 and os.access(folder, os.R_OK):
        return disk_usage.measure(folder)
    return measure_in_container(api, name, labels)


def measure_in_container(api: docker.APIClient, name: str, labels: dict[str, str]) -> int:
    """Measures from a container, for a sidecar that may not read the engine's folders."""
    config = {
        "Image": BASE_IMAGE,
        "Cmd": ["python", "-I", "-S", "-c", Path(disk_usage.__file__).read_text(), "/volume"],
        "Labels": labels,
        "HostConfig": {
            **spec.HARDENING,
            "Mounts": [spec.volume_mount(name, "/volume") | {"ReadOnly": True}],
            "NetworkMode": "none",
            # Without this, a capability could hide data in a folder that it has made unreadable.
            "CapAdd": ["DAC_READ_SEARCH"],
        },
    }
    has_failed, output = engine.run_to_end(api, config)
    if has_failed:
        raise RuntimeFault(f"Could not measure {name}: {''.join(output.splitlines()[-1:])}")
    return int(output)

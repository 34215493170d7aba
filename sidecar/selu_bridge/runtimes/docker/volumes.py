"""Makes, measures, copies and removes named volumes."""

import contextlib
import io
import os
import tarfile
from collections.abc import Iterator
from pathlib import Path

import docker
from docker.errors import NotFound

from selu_bridge.runtimes import disk_usage
from selu_bridge.runtimes.base import RuntimeFault
from selu_bridge.runtimes.conventions import UID
from selu_bridge.runtimes.docker.images import BASE_IMAGE
from selu_bridge.runtimes.launch import Volume


@contextlib.contextmanager
def _mounted(
    api: docker.APIClient, volume: Volume, image_id: str, labels: dict[str, str]
) -> Iterator[str]:
    """A container that is never started: a way to the volume that runs none of the image's code."""
    api.create_volume(volume.name, labels=labels)
    mount = {"Type": "volume", "Source": volume.name, "Target": volume.path}
    container = api.create_container_from_config(
        {"Image": image_id, "Cmd": ["-"], "Labels": labels, "HostConfig": {"Mounts": [mount]}}
    )["Id"]
    try:
        yield container
    finally:
        api.remove_container(container, v=True)


def prepare_volume(
    api: docker.APIClient, volume: Volume, image_id: str, labels: dict[str, str]
) -> None:
    """Unpacking a folder over the mount point sets its owner."""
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


def measure_volume(api: docker.APIClient, name: str, labels: dict[str, str]) -> int:
    try:
        folder = api.inspect_volume(name)["Mountpoint"]
    except NotFound:
        return 0
    if os.geteuid() == 0 and os.access(folder, os.R_OK):
        return disk_usage.measure(folder)
    return measure_in_container(api, name, labels)


def measure_in_container(api: docker.APIClient, name: str, labels: dict[str, str]) -> int:
    """For a sidecar that cannot read the engine's folders, as only root can."""
    meter = api.create_container_from_config(
        {
            "Image": BASE_IMAGE,
            "Cmd": ["python", "-I", "-S", "-c", Path(disk_usage.__file__).read_text(), "/volume"],
            "Labels": labels,
            "HostConfig": {
                "Mounts": [
                    {
                        "Type": "volume",
                        "Source": name,
                        "Target": "/volume",
                        "ReadOnly": True,
                        "VolumeOptions": {"NoCopy": True},
                    }
                ],
                "NetworkMode": "none",
                "ReadonlyRootfs": True,
                "SecurityOpt": ["no-new-privileges"],
                "CapDrop": ["ALL"],
                # Or a capability could hide data in a folder that it has made unreadable.
                "CapAdd": ["DAC_READ_SEARCH"],
                "LogConfig": {"Type": "json-file"},
            },
        }
    )["Id"]
    try:
        api.start(meter)
        if api.wait(meter)["StatusCode"]:
            raise RuntimeFault(f"Could not measure {name}: {api.logs(meter, tail=1).decode()}")
        return int(api.logs(meter))
    finally:
        api.remove_container(meter, force=True)

"""Packages and backups."""

import os
import shutil
import tarfile
from pathlib import Path

import yaml

from growth_rows.measuring import STARTED, Work, in_python, scratch
from selu_bridge.backups import state_archive
from selu_bridge.backups.writer import Writer, data_route
from selu_bridge.core.limits import Limits
from selu_bridge.local import api_client
from selu_bridge.local.sidecar import Sidecar
from selu_bridge.packages.sources import PackageSource
from selu_bridge.state.folder import State
from selu_bridge.state.tenants import DEFAULT
from selu_bridge.storage import backups

NOTES = {
    "id": "notes",
    "image": "notes",
    "sharing": {"mode": "shared"},
    "tools": [{"name": "read", "description": "Reads the notes.", "input_schema": {}}],
    "bridge": {"storage": True, "command": ["true"]},
}


def folder_of(count: int) -> Path:
    folder = scratch() / "data"
    folder.mkdir()
    for index in range(count):
        (folder / str(index)).write_bytes(os.urandom(4096))
    return folder


def package(count: int) -> Work:
    archive = shutil.make_archive(str(scratch() / "package"), "gztar", folder_of(count))
    return lambda: PackageSource(archive).fetch(scratch(), Limits(), Path("state"))


def backup_of(count: int) -> Path:
    folder = scratch()
    with tarfile.open(folder / "volume", "w") as volume:
        volume.add(folder_of(count), "data")
    backups.pack(folder / "volume", folder / "backup", "notes", "site")
    return folder / "backup"


def backup(count: int) -> Work:
    file = backup_of(count)
    return lambda: backups.unpack(file, file.with_name("restored"), "notes", Limits())


def night(sites: int) -> Work:
    served, data = scratch(), backup_of(1).read_bytes()
    (served / "manifest.yaml").write_text(yaml.safe_dump(NOTES))
    state = STARTED.enter_context(Sidecar(scratch(), [served], "process")).state
    with api_client.connect(state, DEFAULT) as api:
        for site in range(sites):
            api.post(data_route("notes"), params={"site": site}, content=data)

    def write(earlier: Path | None = None) -> Path:
        if len([*Writer(state, folder := scratch()).write(earlier)]) != sites:
            raise RuntimeError("Not every site was backed up.")
        return folder

    yesterday = write()
    return lambda: write(yesterday)


def state_folder(count: int) -> Work:
    state = State(folder_of(count).parent)

    def pack_and_unpack() -> None:
        state_archive.pack(state, folder := scratch())
        with state_archive.unpacked(folder, state):
            pass

    return pack_and_unpack


ROWS = [
    in_python("A package, in files", package, 200),
    in_python("A backup, in files", backup, 200),
    in_python("A nightly backup, in sites", night, 100),
    in_python("Its state folder, packed and unpacked, in files", state_folder, 200),
]

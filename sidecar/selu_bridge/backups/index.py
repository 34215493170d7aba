"""The index of a backup folder. It is written last, so a folder without one is no backup."""

import os
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import IO, Literal, Self
from urllib.parse import quote

from pydantic import BaseModel, Field

from selu_bridge.core.errors import BridgeError
from selu_bridge.core.files import read_model, write_privately
from selu_bridge.core.jsontext import digest
from selu_bridge.core.limits import MIB

INDEX = "index.json"
# With its suffixes, a file's name may have 255 bytes.
_MAX_NAME = 246
# Enough for about 300,000 files.
_MAX_INDEX_MB = 64


class Entry(BaseModel, frozen=True):
    """One site's data with one capability."""

    tenant: str
    site: str
    capability: str
    installation: str

    @property
    def file(self) -> Path:
        name = quote(f"{self.capability}.{self.site}", safe="")
        if len(name) > _MAX_NAME:
            name = f"{name[: _MAX_NAME - 17]}.{digest(name)[:16]}"
        return Path(self.tenant, f"{name}.tar.gz")

    def __str__(self) -> str:
        return f"{self.capability} on the site {self.site}"


class Gap(BaseModel):
    """Data that a backup lacks. Without a site or a capability, it may be that of any."""

    tenant: str
    site: str | None = None
    capability: str | None = None
    # Its tenant may be shown this.
    cause: str

    @classmethod
    def of(cls, entry: Entry, cause: str) -> Self:
        return cls(tenant=entry.tenant, site=entry.site, capability=entry.capability, cause=cause)

    def covers(self, entry: Entry) -> bool:
        return (
            self.tenant == entry.tenant
            and self.site in (None, entry.site)
            and self.capability in (None, entry.capability)
        )


class Index(BaseModel):
    """What a backup folder holds, and which sidecar it is from."""

    format: Literal[1] = 1
    sidecar_id: str
    state_folder: str
    runtime: str
    created_at: int
    data: list[Entry] = Field(default_factory=list)
    failures: list[Gap] = Field(default_factory=list)

    @classmethod
    def of(cls, folder: Path) -> Self | None:
        file, advice = folder / INDEX, "That backup is damaged, so use another."
        with suppress(OSError):
            if file.stat().st_size > _MAX_INDEX_MB * MIB:
                raise BridgeError(f"{file} is over {_MAX_INDEX_MB} MB. {advice}")
        return read_model(cls, file, advice)

    def save(self, folder: Path) -> None:
        write_privately(folder / INDEX, self.model_dump_json(indent=2))


def find_backup(folder: Path) -> tuple[Path, Index]:
    """Returns the backup that `folder` is, or else the newest of those that it holds."""
    files = [*folder.glob(INDEX)] or folder.glob(f"*/{INDEX}")
    found = [(file.parent, index) for file in files if (index := Index.of(file.parent))]
    found.sort(key=lambda one: (one[1].created_at, one[0]))
    newest = list({index.sidecar_id: (path, index) for path, index in found}.values())
    if len(newest) > 1:
        each = "".join(f"\n  {path} (sites' files: {len(index.data)})" for path, index in newest)
        raise BridgeError(f"{folder} has backups of several sidecars. Name one, such as:{each}")
    if not newest:
        raise BridgeError(
            f"{folder} has no {INDEX}, so it is no whole backup. Name another folder, or one "
            "site's file."
        )
    return newest[0]


@contextmanager
def new_file(file: Path) -> Iterator[IO[bytes]]:
    """Opens a private file, which gets its name only once all of it is on the disk."""
    file.parent.mkdir(mode=0o700, exist_ok=True)
    partial = file.with_suffix(".part")
    try:
        partial.touch(mode=0o600)
        with partial.open("wb") as stream:
            yield stream
            stream.flush()
            os.fsync(stream.fileno())
        partial.replace(file)
    finally:
        partial.unlink(missing_ok=True)

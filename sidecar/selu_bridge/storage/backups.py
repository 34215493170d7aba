"""Writes and reads the backup of one site's data: a tar.gz with a label, then `data/`."""

import io
import tarfile
import time
from collections.abc import Iterator
from pathlib import Path, PurePosixPath
from typing import Literal

from pydantic import BaseModel, ValidationError

from selu_bridge.core import tarballs
from selu_bridge.core.errors import CallError
from selu_bridge.core.jsontext import preview
from selu_bridge.core.limits import MIB, Limits

LABEL = "selu-bridge-backup.json"
_LABEL_BYTES = 4096
# Each entry counts as at least this much, as it does when a volume is measured.
_LEAST_BYTES = 4096
# A tar may be this many times larger than its content, because of its headers.
_TAR_FACTOR = 4


class Label(BaseModel):
    """The first entry of a backup, which says whose data it holds."""

    format: Literal[1]
    capability: str
    site: str
    created_at: int


def pack(volume: Path, backup: Path, capability: str, site: str) -> None:
    """Makes a backup from `volume`, the plain tar that a runtime has exported."""
    label = Label(format=1, capability=capability, site=site, created_at=int(time.time()))
    text, first = label.model_dump_json().encode(), tarfile.TarInfo(LABEL)
    first.size, first.mtime = len(text), label.created_at
    with tarfile.open(volume) as source, tarfile.open(backup, "w:gz", compresslevel=3) as target:
        target.addfile(first, io.BytesIO(text))
        for entry in source:
            if not entry.isdev():
                target.addfile(entry, source.extractfile(entry) if entry.isreg() else None)


def unpack(backup: Path, volume: Path, capability: str, limits: Limits) -> None:
    """Checks a whole backup, and writes the plain tar that a runtime can import."""
    source = _entries(backup, limits)
    try:
        with tarfile.open(volume, "w") as target:
            if (holder := _read_label(source).capability) != capability:
                raise _refusal(f"It holds the data of {preview(holder)}, not of {capability}.")
            for entry, content in _checked_entries(source, limits):
                target.addfile(_plain(entry), content)
    except (*tarballs.DAMAGE, OSError) as error:
        raise _refusal(f"It is damaged, or no tar.gz: {error}.") from error


def label_of(backup: Path) -> Label:
    try:
        return _read_label(_entries(backup, Limits()))
    except tarballs.DAMAGE:
        raise _refusal("It is no backup made by Selu Bridge.") from None


def _entries(backup: Path, limits: Limits) -> Iterator[tarballs.Entry]:
    return tarballs.entries(backup, _TAR_FACTOR * limits.max_volume_mb * MIB, too_large(limits))


def _read_label(source: Iterator[tarballs.Entry]) -> Label:
    first, content = next(source, (None, None))
    if not (first and first.name == LABEL and content):
        raise _refusal("It is no backup made by Selu Bridge.")
    try:
        return Label.model_validate_json(content.read(_LABEL_BYTES))
    except ValidationError:
        raise _refusal("It is from a newer version, or its label is damaged.") from None


def _checked_entries(source: Iterator[tarballs.Entry], limits: Limits) -> Iterator[tarballs.Entry]:
    folders, files, seen, size = {PurePosixPath()}, set(), set(), 0
    for entry, content in source:
        path = PurePosixPath(entry.name)
        # An entry's parent must be an earlier folder entry, so nothing is written through a link.
        is_inside = path.parts[:1] == ("data",) and ".." not in path.parts
        is_allowed = entry.isreg() or entry.issym() or (entry.islnk() and entry.linkname in files)
        fits = entry.isdir() or (is_allowed and len(path.parts) > 1)
        if not (is_inside and fits and path.parent in folders) or path in seen:
            raise _refusal(f"Its entry {preview(entry.name, 200)} is not part of a data folder.")
        seen.add(path)
        if entry.isdir():
            folders.add(path)
        elif entry.isreg():
            files.add(entry.name)
        size += max(entry.size, _LEAST_BYTES)
        if size > limits.max_volume_mb * MIB:
            raise too_large(limits)
        yield entry, content


def _plain(entry: tarfile.TarInfo) -> tarfile.TarInfo:
    """A copy of the entry without owner, special permission bits or extended attributes."""
    plain = tarfile.TarInfo(entry.name)
    plain.type = tarfile.REGTYPE if entry.isreg() else entry.type
    plain.size = entry.size if entry.isreg() else 0
    plain.linkname, plain.mtime = entry.linkname, entry.mtime
    plain.mode = entry.mode & 0o777 | (0o700 if entry.isdir() else 0o400)
    return plain


def too_large(limits: Limits) -> CallError:
    most = limits.describe("max_volume_mb", "MB")
    return CallError("too_large", f"The backup holds over {most}. The stored data is as it was.")


def _refusal(cause: str) -> CallError:
    return CallError("invalid_request", f"The backup is refused. {cause} Nothing was replaced.")

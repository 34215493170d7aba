"""Writes and reads the part of a backup that holds the state folder."""

import shutil
import tarfile
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from selu_bridge.backups.index import new_file
from selu_bridge.core import tarballs
from selu_bridge.core.errors import BridgeError
from selu_bridge.state.folder import State

STATE_ARCHIVE = "state.tar.gz"
# Everything else in the state folder is kept.
_TRANSIENT = (
    *(".*", "*.lock", "*.log", "*.new", "lost+found", "scratch", "replicas", "backups.json"),
    # These expire within a day.
    *("calls", "calls.sqlite3*", "files", "sessions", "users"),
    # Sites' data, which has files of its own in a backup, and earlier copies of it.
    *("volumes", "before-update", "before-restore-*"),
    # The demo's WordPress.
    "site",
)


def lasting_entries(state: State) -> list[Path]:
    """The files and folders at the top of the state folder that cannot be made again."""
    return sorted(path for path in state.folder.iterdir() if not any(map(path.match, _TRANSIENT)))


def pack(state: State, backup: Path) -> None:
    """Waits for an install that is under way, so that the packages match their list."""
    with (
        state.locked("packages"),
        new_file(backup / STATE_ARCHIVE) as file,
        tarfile.open(fileobj=file, mode="w:gz", compresslevel=3) as archive,
    ):
        for path in lasting_entries(state):
            if not backup.resolve().is_relative_to(path.resolve()):
                _add(archive, path.resolve(), path.name)


def _add(archive: tarfile.TarFile, path: Path, name: str) -> None:
    # A running sidecar replaces and deletes files, so the size is read from the open file.
    with suppress(FileNotFoundError):
        if path.is_symlink():
            archive.add(path, name, filter=_without_owner)
        elif path.is_dir():
            archive.add(path, name, recursive=False, filter=_without_owner)
            for inner in sorted(path.iterdir()):
                _add(archive, inner, f"{name}/{inner.name}")
        elif path.is_file():
            with path.open("rb") as file:
                archive.addfile(_without_owner(archive.gettarinfo(None, name, file)), file)


def _without_owner(entry: tarfile.TarInfo) -> tarfile.TarInfo:
    entry.uid, entry.gid, entry.uname, entry.gname = 0, 0, "", ""
    return entry


@contextmanager
def unpacked(backup: Path, state: State) -> Iterator[Path]:
    """Yields a temporary folder inside the state folder, with the whole archive in it."""
    file = backup / STATE_ARCHIVE
    too_large = BridgeError(f"{file} holds more than the disk of {state.folder} has room for.")
    with tempfile.TemporaryDirectory(prefix=".", dir=state.folder) as draft:
        try:
            # Checks its size and its checksum, before anything is written.
            for _ in tarballs.entries(file, shutil.disk_usage(draft).free, too_large):
                pass
            with tarfile.open(file, "r|*") as archive:
                # Python has this filter from 3.11.4.
                archive.extraction_filter = getattr(tarfile, "tar_filter", None)
                archive.extractall(draft)  # noqa: S202
        except (*tarballs.DAMAGE, FileNotFoundError) as error:
            raise BridgeError(f"Cannot read {file}: {error}. Use another backup.") from error
        yield Path(draft)

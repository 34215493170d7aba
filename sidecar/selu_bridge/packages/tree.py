"""Writes a package's files into a folder, never outside it and within the size limits."""

import hashlib
import os
import shutil
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path, PureWindowsPath
from typing import IO

from selu_bridge.core.errors import BridgeError
from selu_bridge.core.jsontext import digest, preview
from selu_bridge.core.limits import MIB, Limits, variable

MAX_ENTRIES = 20_000
MAX_PATH = 1024
MAX_DEPTH = 64
CHUNK = 64 * 1024
IS_SPECIAL = "is a device, a pipe or a socket"


def too_large(limits: Limits) -> BridgeError:
    return BridgeError(
        f"The package is over {limits.max_package_mb} MB. Make it smaller, or raise "
        f"{variable('max_package_mb')}."
    )


def too_many_entries() -> BridgeError:
    return BridgeError(f"The package has over {MAX_ENTRIES:,} files and folders. Leave some out.")


def refusal(name: str, what: str) -> BridgeError:
    return BridgeError(f"The package is refused: its entry {preview(name, 200)} {what}.")


class TreeWriter:
    """Writes untrusted entries. Links are made last, in `finish`, so no write follows one."""

    def __init__(self, root: Path, limits: Limits) -> None:
        self._root = root
        self._limits = limits
        self._bytes = 0
        self._entries = 0
        self._links: list[tuple[str, Path, str]] = []
        root.mkdir()

    def add_folder(self, name: str) -> None:
        with self._entry(name) as path:
            path.mkdir(exist_ok=True)
            path.chmod(0o755)

    def add_file(self, name: str, content: IO[bytes], mode: int) -> None:
        with self._entry(name) as path, path.open("xb") as file:
            while chunk := content.read(CHUNK):
                self._bytes += len(chunk)
                if self._bytes > self._limits.max_package_mb * MIB:
                    raise too_large(self._limits)
                file.write(chunk)
            # An image keeps these modes, and its container runs as another user.
            path.chmod(0o755 if mode & 0o100 else 0o644)

    def add_hard_link(self, name: str, earlier: str, mode: int) -> None:
        original = self._root.joinpath(*_parts(earlier))
        if not original.is_file():
            raise refusal(name, "is a hard link to something that is not a file of the package")
        with original.open("rb") as content:
            self.add_file(name, content, mode)

    def add_link(self, name: str, target: str) -> None:
        if not target or target.startswith("/") or "\0" in target or len(target) > MAX_PATH:
            raise _bad_link(name)
        with self._entry(name) as path:
            self._links.append((name, path, target))

    def finish(self) -> None:
        for name, path, target in self._links:
            with _refusing_duplicates(name):
                path.symlink_to(target)

    @contextmanager
    def _entry(self, name: str) -> Iterator[Path]:
        path = self._root
        self._count()
        with _refusing_duplicates(name):
            for part in _parts(name):
                if not path.is_dir():
                    self._count()
                    path.mkdir()
                    path.chmod(0o755)
                path /= part
            yield path

    def _count(self) -> None:
        self._entries += 1
        if self._entries > MAX_ENTRIES:
            raise too_many_entries()


def _parts(name: str) -> list[str]:
    parts = [part for part in name.split("/") if part not in ("", ".")]
    if name.startswith("/") or ".." in parts or PureWindowsPath(name).is_absolute():
        raise refusal(name, "would be written outside the package's folder")
    is_long = len(name) > MAX_PATH or any(len(os.fsencode(part)) > 255 for part in parts)
    if is_long or len(parts) > MAX_DEPTH or "\0" in name:
        raise refusal(name, "has a name that is too long or not usable")
    return parts


@contextmanager
def _refusing_duplicates(name: str) -> Iterator[None]:
    try:
        yield
    except (FileExistsError, NotADirectoryError, IsADirectoryError) as error:
        raise refusal(name, "is there twice, or is both a folder and a file or link") from error


def _bad_link(name: str) -> BridgeError:
    return refusal(name, "is a link that leads outside the package or to nothing")


def _walk(root: Path) -> Iterator[Path]:
    for folder, folders, files in os.walk(root):
        yield from (Path(folder, name) for name in (*folders, *files))


def require_links_inside(root: Path) -> None:
    """Refuses broken links and links that leave `root`, which must be in its final place."""
    for link in filter(Path.is_symlink, _walk(root)):
        with suppress(OSError):
            if Path(os.path.realpath(link, strict=True)).is_relative_to(root.resolve()):
                continue
        raise _bad_link(str(link.relative_to(root)))


def fingerprint(root: Path) -> str:
    def content(path: Path) -> str | None:
        if path.is_symlink():
            return f"-> {path.readlink()}"
        if path.is_dir():
            return None
        with path.open("rb") as file:
            return hashlib.file_digest(file, "sha256").hexdigest()

    return digest({str(path.relative_to(root)): content(path) for path in _walk(root)})


def remove_tree(root: Path) -> None:
    """Removes a folder, even one with read-only subfolders, as build tools leave in a volume."""
    shutil.rmtree(root, ignore_errors=True)
    if root.exists():
        for path in _walk(root):
            if path.is_dir() and not path.is_symlink():
                path.chmod(0o700)
        shutil.rmtree(root)

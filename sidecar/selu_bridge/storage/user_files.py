"""Stores the files that users send to tools and get back. They are streamed, never read whole."""

import asyncio
import contextlib
import json
import re
import secrets
import shutil
import time
from collections.abc import AsyncIterator, Callable, Collection
from dataclasses import dataclass
from datetime import UTC, datetime
from pathlib import Path

from selu_bridge.core.errors import CallError
from selu_bridge.core.files import write_chunks
from selu_bridge.core.jsontext import JsonObject, preview
from selu_bridge.core.limits import MIB, Limits, variable
from selu_bridge.core.shares import Person, room

CHUNK_BYTES = 256 * 1024
_ID = re.compile(r"file-[0-9a-f]{32}")
_MIME_TYPE = re.compile(r"[\w.+-]{1,100}/[\w.+-]{1,100}", re.ASCII)
# Each file counts as at least this much, so the quota also limits their number.
_LEAST_BYTES = MIB // 4


@dataclass(frozen=True)
class StoredFile:
    """A user's file on disk."""

    path: Path
    filename: str
    mime_type: str
    size_bytes: int
    expires: float

    def describe(self) -> JsonObject:
        return {name: getattr(self, name) for name in ("filename", "mime_type", "size_bytes")}

    def to_json(self) -> JsonObject:
        expires = datetime.fromtimestamp(self.expires, UTC).isoformat(timespec="seconds")
        return {"artifact_id": self.path.name, **self.describe(), "expires_at": expires}

    @contextlib.asynccontextmanager
    async def opened(self) -> AsyncIterator[AsyncIterator[bytes]]:
        """Yields its chunks. Once it is open, it can be read to its end even if it expires."""

        async def chunks() -> AsyncIterator[bytes]:
            yield first
            while data := await asyncio.to_thread(stream.read, CHUNK_BYTES):
                yield data

        with contextlib.ExitStack() as stack:
            try:
                stream = stack.enter_context(await asyncio.to_thread(self.path.open, "rb"))
                first = await asyncio.to_thread(stream.read, CHUNK_BYTES)
            except OSError as error:
                message = f"The file is no longer to be had ({error.strerror}). Send it again."
                raise CallError("unknown_file", message) from error
            yield chunks()


class UserFiles:
    """One user's files. They have a folder of their own, so no id can reach another user's."""

    def __init__(self, folder: Path, tenant: str, limits: Limits, has_tenants: bool) -> None:
        self._folder = folder
        # An empty file beside the folder says whose share it counts for.
        self._tenant_marker = folder.with_suffix(f".{tenant}")
        self._has_tenants = has_tenants
        self._limits = limits
        self._quota = limits.describe("max_files_mb", "MB")

    async def get(self, artifact_id: str) -> StoredFile:
        file = await asyncio.to_thread(self._read, artifact_id)
        if file is None or file.expires < time.time():
            raise CallError(
                "unknown_file",
                f"You have no file {preview(artifact_id)}. Files are kept for "
                f"{self._limits.file_seconds / 3600:g} hours, and only for their owner. The oldest "
                f"go early past {self._quota}.",
            )
        return file

    async def put(self, filename: str, mime_type: str, chunks: AsyncIterator[bytes]) -> StoredFile:
        """Stores a file, and deletes the user's oldest ones if they are over the quota."""
        file = await self.add(filename, mime_type, chunks, ())
        await self.make_room()
        return file

    async def add(
        self,
        filename: str,
        mime_type: str,
        chunks: AsyncIterator[bytes],
        same_result: Collection[StoredFile],
    ) -> StoredFile:
        """Stores one of a result's files, deleting none. Follow with `make_room` or `discard`."""
        path = self._folder / f"file-{secrets.token_hex(16)}"
        most = self._limits.describe("max_file_bytes", "bytes")
        too_large = CallError("too_large", f"The file is over {most}.")
        try:
            await asyncio.to_thread(self._create_folder)
            size = await write_chunks(path, chunks, self._limits.max_file_bytes, too_large)
            sizes = [size, *(file.size_bytes for file in same_result)]
            if same_result and sum(map(_counted, sizes)) > self._limits.max_files_mb * MIB:
                raise CallError("too_large", f"Together the files are over {self._quota}.")
            await asyncio.to_thread(self._check_total, size)
            metadata = {"filename": safe_name(filename), "mime_type": _safe_type(mime_type)}
            # Written last, because a file counts as complete once its metadata exists.
            await asyncio.to_thread(path.with_suffix(".json").write_text, json.dumps(metadata))
        except BaseException as error:
            await asyncio.to_thread(_delete, path)
            if isinstance(error, OSError):
                message = f"The sidecar could not store the file: {error.strerror}."
                raise CallError("storage_full", message) from error
            raise
        return StoredFile(
            path, **metadata, size_bytes=size, expires=time.time() + self._limits.file_seconds
        )

    async def make_room(self) -> None:
        await asyncio.to_thread(self._make_room)

    async def discard(self, files: Collection[StoredFile]) -> None:
        for file in files:
            await asyncio.to_thread(_delete, file.path)

    def _create_folder(self) -> None:
        self._folder.mkdir(mode=0o700, parents=True, exist_ok=True)
        self._tenant_marker.touch()

    def _check_total(self, new_bytes: int) -> None:
        """Refuses at the limit for all users, so that nobody can push out another's files."""
        entries = list(self._folder.parent.iterdir())
        usage = {entry.name: _usage(entry) for entry in entries if not entry.suffix}
        most_own = max(self._limits.max_files_mb * MIB, new_bytes)
        usage[self._folder.name] = min(_usage(self._folder), most_own)
        free = self._limits.max_all_files_mb * MIB - sum(usage.values())
        if self._has_tenants:
            markers = (entry for entry in entries if entry.suffix == self._tenant_marker.suffix)
            free = room(sum(usage.get(marker.stem, 0) for marker in markers), free)
        if free < 0:
            shared = ", of which each tenant has a share" if self._has_tenants else ""
            raise CallError(
                "storage_full",
                f"The sidecar keeps at most {self._limits.max_all_files_mb:,} MB of files in all "
                f"({variable('max_all_files_mb')}){shared}. Try again when some have expired.",
            )

    def _read(self, artifact_id: str) -> StoredFile | None:
        if not _ID.fullmatch(artifact_id):
            return None
        path = self._folder / artifact_id
        try:
            metadata, status = json.loads(path.with_suffix(".json").read_text()), path.stat()
        except (OSError, ValueError):
            return None
        expires = status.st_mtime + self._limits.file_seconds
        return StoredFile(
            path, metadata["filename"], metadata["mime_type"], status.st_size, expires
        )

    def _make_room(self) -> None:
        """Deletes the oldest files until the rest fit the quota. The newest always stays."""
        files = filter(None, (self._read(path.stem) for path in self._folder.glob("*.json")))
        total = 0
        for file in sorted(files, key=lambda file: -file.expires):
            if total and total + file.size_bytes > self._limits.max_files_mb * MIB:
                _delete(file.path)
            total += _counted(file.size_bytes)


class Files:
    """The files of all users."""

    def __init__(
        self, folder: Path, limits: Limits, has_tenants: Callable[[], bool] = bool
    ) -> None:
        self._folder = folder
        self._limits = limits
        self._has_tenants = has_tenants

    def of(self, tenant: str, site: str, user: str) -> UserFiles:
        folder = self._folder / Person(tenant, site, user).key
        return UserFiles(folder, tenant, self._limits, self._has_tenants())

    def delete_all_of(self, person: Person) -> None:
        with contextlib.suppress(FileNotFoundError):
            shutil.rmtree(self._folder / person.key)
        (self._folder / f"{person.key}.{person.tenant}").unlink(missing_ok=True)

    def delete_expired(self) -> None:
        for path in self._folder.glob("*/file-*"):
            with contextlib.suppress(FileNotFoundError):
                if path.stat().st_mtime + self._limits.file_seconds < time.time():
                    path.unlink()


def _counted(size_bytes: int) -> int:
    return max(size_bytes, _LEAST_BYTES)


def _usage(folder: Path) -> int:
    total = 0
    for path in folder.glob("file-*"):
        with contextlib.suppress(FileNotFoundError):
            total += 0 if path.suffix else _counted(path.stat().st_size)
    return total


def _delete(path: Path) -> None:
    path.with_suffix(".json").unlink(missing_ok=True)
    path.unlink(missing_ok=True)


def safe_name(filename: str) -> str:
    last = re.split(r"[/\\]", filename)[-1]
    return "".join(filter(str.isprintable, last)).strip(" .")[-150:] or "document.bin"


def _safe_type(mime_type: str) -> str:
    bare = mime_type.partition(";")[0].strip()
    return bare.lower() if _MIME_TYPE.fullmatch(bare) else "application/octet-stream"

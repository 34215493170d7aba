"""Backs up, restores and deletes what a capability keeps for a site."""

import asyncio
import shutil
import tempfile
import time
from collections import defaultdict
from collections.abc import AsyncIterator, Awaitable, Callable, Iterator
from contextlib import asynccontextmanager, contextmanager, suppress
from functools import partial
from pathlib import Path

from pydantic import BaseModel, Field

from selu_bridge.catalog.installed import Installed
from selu_bridge.core.errors import CallError
from selu_bridge.core.files import write_chunks
from selu_bridge.core.limits import MIB, Limits
from selu_bridge.core.threads import in_thread, offload_long
from selu_bridge.pool import volume_owners
from selu_bridge.pool.pool import Pool
from selu_bridge.pool.slot import STOPPING
from selu_bridge.runtimes.base import Runtime, RuntimeFault
from selu_bridge.runtimes.launch import Launch, Owner, Volume
from selu_bridge.storage import backups

# How long to wait for calls to end. A database that is open could be copied half-written.
_PAUSE_TIMEOUT_SECONDS = 20
# Each copy of a volume occupies one of the threads that start containers.
_AT_ONCE_PER_TENANT = 4


class DataReport(BaseModel):
    """How much data a capability keeps for a site."""

    capability: str
    site: str
    bytes: int = Field(description="The space that it takes on disk.")


class SiteData:
    """Works on a site's storage volume while its container is stopped."""

    def __init__(self, state_folder: Path, runtime: Runtime, pool: Pool, limits: Limits) -> None:
        self._folder = state_folder
        self._runtime = runtime
        self._pool = pool
        self._limits = limits
        self._scratch = state_folder / "scratch"
        self._scratch.mkdir(exist_ok=True)
        self._pauses = 0
        self._places: dict[str, asyncio.Semaphore] = defaultdict(
            lambda: asyncio.Semaphore(_AT_ONCE_PER_TENANT)
        )
        self._is_finishing = False

    async def finish(self) -> None:
        """Waits for backups, restores and deletions in progress, and refuses new ones."""
        self._is_finishing = True
        while self._pauses:
            await asyncio.sleep(0.1)

    @asynccontextmanager
    async def _paused(self, owner: Owner) -> AsyncIterator[None]:
        if self._is_finishing:
            raise CallError("overloaded", STOPPING)
        self._pauses += 1
        try:
            async with self._places[owner.tenant], self._pool.pause(owner, _PAUSE_TIMEOUT_SECONDS):
                yield
        finally:
            self._pauses -= 1

    def clear_scratch(self, older_than_seconds: float) -> None:
        for folder in self._scratch.iterdir():
            with suppress(FileNotFoundError):
                if folder.stat().st_mtime <= time.time() - older_than_seconds:
                    shutil.rmtree(folder, ignore_errors=True)

    @contextmanager
    def scratch(self) -> Iterator[Path]:
        """A temporary folder on the state folder's disk, since /tmp may be in memory."""
        with tempfile.TemporaryDirectory(dir=self._scratch) as folder:
            yield Path(folder)

    async def report(self, owner: Owner, installed: Installed) -> DataReport:
        size = await self._runtime.volume_bytes(_storage_of(owner, installed)[1].name)
        return DataReport(capability=installed.capability.id, site=owner.site, bytes=size)

    async def back_up(self, owner: Owner, installed: Installed, backup: Path) -> None:
        launch, volume = _storage_of(owner, installed)
        async with in_thread(self.scratch()) as scratch:
            async with self._paused(owner):
                await self._runtime.export_volume(launch, volume, scratch / "tar")
            await _pack(scratch / "tar", backup, launch)

    async def copy(self, owner: Owner, installed: Installed, backup: Path) -> None:
        """Like `back_up`, for a site that has no container. The file appears only when whole."""
        launch, volume = _storage_of(owner, installed)
        async with in_thread(self.scratch()) as scratch:
            await self._runtime.export_volume(launch, volume, scratch / "tar")
            await _pack(scratch / "tar", scratch / "backup", launch)
            await asyncio.to_thread(backup.parent.mkdir, mode=0o700, parents=True, exist_ok=True)
            await asyncio.to_thread((scratch / "backup").replace, backup)

    async def restore(
        self, owner: Owner, installed: Installed, content: AsyncIterator[bytes]
    ) -> None:
        _storage_of(owner, installed)
        async with in_thread(self.scratch()) as scratch:
            most_bytes = (self._limits.max_volume_mb + 1) * MIB
            too_large = backups.too_large(self._limits)
            await write_chunks(scratch / "backup", content, most_bytes, too_large)
            await self.restore_file(owner, installed, scratch / "backup")

    async def restore_file(
        self,
        owner: Owner,
        installed: Installed,
        backup: Path,
        keep_old_in: Path | None = None,
        afterwards: Callable[[], Awaitable[None]] | None = None,
    ) -> None:
        """`afterwards` runs once the data is replaced, and before any container gets it."""
        launch, volume = _storage_of(owner, installed)
        async with in_thread(self.scratch()) as scratch:
            new = scratch / "new"
            unpack = partial(backups.unpack, backup, new, launch.capability.id, self._limits)
            await offload_long(owner.tenant, unpack)
            async with self._paused(owner):
                # This copy saves the old data if the sidecar dies between the two steps below.
                name = f"before-restore-{volume.name}-{time.time_ns()}.tar.gz"
                kept = keep_old_in or self._folder / name
                await self.copy(owner, installed, kept)
                try:
                    await self._runtime.remove_volume(volume.name)
                    await self._runtime.import_volume(launch, volume, new)
                except RuntimeFault as fault:
                    message = f"{fault} The data from before is in {kept}, a backup to restore."
                    raise CallError("container_failed", message) from fault
                if not keep_old_in:
                    await asyncio.to_thread(kept.unlink)
                if afterwards:
                    await afterwards()
        await asyncio.to_thread(volume_owners.record, self._folder, launch)

    async def delete(self, owner: Owner, installed: Installed) -> None:
        volume = _storage_of(owner, installed)[1]
        async with self._paused(owner):
            await self._runtime.remove_volume(volume.name)
            await asyncio.to_thread(volume_owners.forget, self._folder, owner)
            copies = update_backups_folder(self._folder, owner)
            await asyncio.to_thread(shutil.rmtree, copies, ignore_errors=True)


def update_backups_folder(state_folder: Path, owner: Owner) -> Path:
    return state_folder / "before-update" / f"{owner.installation}-{owner.key}"


async def _pack(tar: Path, backup: Path, launch: Launch) -> None:
    pack = partial(backups.pack, tar, backup, launch.capability.id, launch.owner.site)
    await offload_long(launch.owner.tenant, pack)


def _storage_of(owner: Owner, installed: Installed) -> tuple[Launch, Volume]:
    launch = Launch(installed.capability, owner, installed.image_id or "")
    for volume in launch.volumes:
        if volume.kind == "storage":
            return launch, volume
    raise CallError("not_found", f"{installed.capability.id} keeps no data for a site.")

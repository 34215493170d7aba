"""Backs up, restores and deletes what a capability keeps for a site."""

import asyncio
import json
import shutil
import tempfile
import time
from collections.abc import AsyncIterator, Iterator
from contextlib import asynccontextmanager, contextmanager, suppress
from pathlib import Path

from selu_bridge.calls import backups
from selu_bridge.calls.effort import in_thread
from selu_bridge.calls.installed import Installed
from selu_bridge.calls.place import STOPPING
from selu_bridge.calls.pool import Pool
from selu_bridge.calls.reports import DataReport
from selu_bridge.errors import CallError
from selu_bridge.limits import MIB, Limits
from selu_bridge.runtimes.base import Runtime, RuntimeFault
from selu_bridge.runtimes.launch import Launch, Owner, Volume
from selu_bridge.state import write_privately

# No container may have the data open, or a database in it would be torn. Calls get this long.
_PATIENCE_SECONDS = 20


def note_owner(state_folder: Path, launch: Launch) -> None:
    """A volume's name does not tell whose it is."""
    file = state_folder / "storage" / launch.owner.whole_site.key
    if any(volume.kind == "storage" for volume in launch.volumes) and not file.exists():
        file.parent.mkdir(exist_ok=True)
        owner = launch.owner
        write_privately(file, json.dumps([owner.tenant, owner.site, owner.installation]))


class Storage:
    def __init__(self, state_folder: Path, runtime: Runtime, pool: Pool, limits: Limits) -> None:
        self._folder = state_folder
        self._runtime = runtime
        self._pool = pool
        self._limits = limits
        self._scratch = state_folder / "scratch"
        self._scratch.mkdir(exist_ok=True)
        self._pauses = 0
        self._is_finishing = False

    async def finish(self) -> None:
        """Before a replica gives up its sites: no other would know that their calls must wait."""
        self._is_finishing = True
        while self._pauses:
            await asyncio.sleep(0.1)

    @asynccontextmanager
    async def _paused(self, owner: Owner) -> AsyncIterator[None]:
        if self._is_finishing:
            raise CallError("overloaded", STOPPING)
        self._pauses += 1
        try:
            async with self._pool.pause(owner, _PATIENCE_SECONDS):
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
        """On the state folder's disk, since /tmp may be memory."""
        with tempfile.TemporaryDirectory(dir=self._scratch) as folder:
            yield Path(folder)

    async def size(self, owner: Owner, installed: Installed) -> int:
        return await self._runtime.volume_bytes(_storage_of(owner, installed)[1].name)

    async def of_tenant(self, tenant: str, offered: dict[str, Installed]) -> list[DataReport]:
        owners = await asyncio.to_thread(self._owners)
        return [
            DataReport(capability=name, site=owner.site, bytes=size)
            for name, installed in offered.items()
            if installed.capability.manifest.bridge.storage
            for owner in owners
            if (owner.tenant, owner.installation) == (tenant, installed.installation)
            if (size := await self.size(owner, installed))
        ]

    def _owners(self) -> list[Owner]:
        files = sorted(self._folder.glob("storage/*[0-9a-f]"))
        return [Owner(*json.loads(file.read_bytes())) for file in files]

    async def back_up(self, owner: Owner, installed: Installed, backup: Path) -> None:
        launch, volume = _storage_of(owner, installed)
        async with in_thread(self.scratch()) as scratch:
            async with self._paused(owner):
                await self._runtime.export_volume(launch, volume, scratch / "tar")
            await _pack(scratch / "tar", backup, launch)

    async def restore(
        self, owner: Owner, installed: Installed, content: AsyncIterator[bytes]
    ) -> None:
        launch, volume = _storage_of(owner, installed)
        async with in_thread(self.scratch()) as scratch:
            backup, new, old = scratch / "backup", scratch / "new", scratch / "old"
            await self._receive(content, backup)
            await asyncio.to_thread(backups.unpack, backup, new, launch.capability.id, self._limits)
            async with self._paused(owner):
                await self._runtime.export_volume(launch, volume, old)
                # It outlives a crash between the two steps below.
                kept = self._folder / f"before-restore-{volume.name}-{time.time_ns()}.tar.gz"
                await _pack(old, kept, launch)
                try:
                    await self._runtime.remove_volume(volume.name)
                    await self._runtime.import_volume(launch, volume, new)
                except RuntimeFault as fault:
                    message = f"{fault} The data from before is in {kept}, a backup to restore."
                    raise CallError("container_failed", message) from fault
                await asyncio.to_thread(kept.unlink)
        await asyncio.to_thread(note_owner, self._folder, launch)

    async def delete(self, owner: Owner, installed: Installed) -> None:
        volume = _storage_of(owner, installed)[1]
        async with self._paused(owner):
            await self._runtime.remove_volume(volume.name)

    async def _receive(self, content: AsyncIterator[bytes], target: Path) -> None:
        with await asyncio.to_thread(target.open, "wb") as file:
            async for chunk in content:
                if file.tell() > (self._limits.max_volume_mb + 1) * MIB:
                    raise backups.too_large(self._limits)
                await asyncio.to_thread(file.write, chunk)


async def _pack(tar: Path, backup: Path, launch: Launch) -> None:
    await asyncio.to_thread(backups.pack, tar, backup, launch.capability.id, launch.owner.site)


def _storage_of(owner: Owner, installed: Installed) -> tuple[Launch, Volume]:
    launch = Launch(installed.capability, owner, installed.image_id or "")
    for volume in launch.volumes:
        if volume.kind == "storage":
            return launch, volume
    raise CallError("not_found", f"{installed.capability.id} keeps no data for a site.")

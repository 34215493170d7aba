"""Backs a site's data up before another version of its package first gets it."""

import asyncio
import time
from collections.abc import Awaitable, Callable
from contextlib import suppress
from pathlib import Path

from selu_bridge.catalog.installed import Installed
from selu_bridge.catalog.registry import Registry
from selu_bridge.core.errors import CallError
from selu_bridge.core.files import is_disk_full, write_privately
from selu_bridge.runtimes.base import RuntimeFault
from selu_bridge.runtimes.launch import Launch, Owner
from selu_bridge.storage.site_data import SiteData, update_backups_folder

# Of each kind, so that switching never pushes out data that a restore has replaced.
_KEEP = 5
_LEFT, _REPLACED = "left-by", "replaced"


class UpdateBackups:
    """Keeps a folder of copies for each site. Its file `last` names the data's last version."""

    def __init__(self, state_folder: Path, registry: Registry, site_data: SiteData) -> None:
        self._state_folder = state_folder
        self._registry = registry
        self._site_data = site_data

    async def before_start(self, launch: Launch) -> None:
        """Runs while the site has no container. Raises unless the data is safe."""
        owner, name = launch.owner, launch.capability.id
        installed = self._registry.running(owner.tenant, owner.site, name)
        if not (installed and installed.number and launch.volumes and _keeps_data(installed)):
            return
        last = await self.last_user(owner)
        if last == installed.number:
            return
        earlier = last or installed.number - 1
        try:
            if earlier and (await self._site_data.report(owner, installed)).bytes:
                await self._site_data.copy(owner, installed, self._new_file(owner, _LEFT, earlier))
        except (RuntimeFault, OSError) as error:
            raise CallError(
                "storage_full" if is_disk_full(error) else "container_failed",
                f"Version {installed.number} of {name} was not started, because the site's data "
                f"could not be backed up first. {error}",
            ) from error
        await asyncio.to_thread(self._set_last_user, owner, installed.number)

    async def note_user(self, owner: Owner, running: Installed) -> None:
        """Records that data with no known last user is that of the version that runs."""
        if running.number and _keeps_data(running) and not await self.last_user(owner):
            await asyncio.to_thread(self._set_last_user, owner, running.number)

    async def last_user(self, owner: Owner) -> int | None:
        file = self._folder(owner) / "last"
        return await asyncio.to_thread(lambda: int(file.read_text()) if file.exists() else None)

    async def newest_left_by(self, owner: Owner, number: int) -> tuple[Path, int] | None:
        """The latest copy of the data as that version left it, and its time."""
        copies = await asyncio.to_thread(self._copies, owner, f"{_LEFT}-{number}")
        return (copies[-1], _nanoseconds(copies[-1]) // 10**9) if copies else None

    async def restore(
        self, owner: Owner, other: Installed, copy: Path, switch: Callable[[], Awaitable[None]]
    ) -> None:
        """Replaces the data, and then switches to the `other` version before any call gets it."""

        async def afterwards() -> None:
            await switch()
            await asyncio.to_thread(self._set_last_user, owner, other.number or 0)

        replaced = self._new_file(owner, _REPLACED, await self.last_user(owner) or 0)
        await self._site_data.restore_file(owner, other, copy, replaced, afterwards)

    def _set_last_user(self, owner: Owner, number: int) -> None:
        # Reading calls work on a full disk. Without this note, the next start makes a spare copy.
        with suppress(OSError):
            self._folder(owner).mkdir(mode=0o700, parents=True, exist_ok=True)
            write_privately(self._folder(owner) / "last", str(number))
            for kind in (_LEFT, _REPLACED):
                for old in self._copies(owner, kind)[:-_KEEP]:
                    old.unlink()

    def _copies(self, owner: Owner, prefix: str) -> list[Path]:
        return sorted(self._folder(owner).glob(f"{prefix}-*[0-9].tar.gz"), key=_nanoseconds)

    def _new_file(self, owner: Owner, kind: str, number: int) -> Path:
        return self._folder(owner) / f"{kind}-{number}-{time.time_ns()}.tar.gz"

    def _folder(self, owner: Owner) -> Path:
        return update_backups_folder(self._state_folder, owner)


def _nanoseconds(copy: Path) -> int:
    return int(copy.name.removesuffix(".tar.gz").rpartition("-")[2])


def _keeps_data(installed: Installed) -> bool:
    return installed.capability.manifest.bridge.storage

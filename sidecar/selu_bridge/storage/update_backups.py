"""Backs a site's data up before another version of its package first gets it."""

import asyncio
from collections.abc import Awaitable, Callable
from pathlib import Path

from selu_bridge.catalog.installed import Installed
from selu_bridge.catalog.registry import Registry
from selu_bridge.core.errors import CallError
from selu_bridge.core.files import is_disk_full, write_privately
from selu_bridge.runtimes.base import RuntimeFault
from selu_bridge.runtimes.launch import Launch, Owner
from selu_bridge.storage.site_data import SiteData, update_backups_folder

_KEEP = 3


class UpdateBackups:
    """`N.tar.gz` is a site's data as version N left it, and `last` says which had it last."""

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
        try:
            await self._hand_over(owner, installed, installed.number)
        except (RuntimeFault, OSError) as error:
            raise CallError(
                "storage_full" if is_disk_full(error) else "container_failed",
                f"Version {installed.number} of {name} was not started, because the site's data "
                f"could not be backed up first. {error}",
            ) from error

    async def note_user(self, owner: Owner, running: Installed) -> None:
        """Records that data with no known last user is that of the version that runs."""
        if running.number and _keeps_data(running) and not await self.last_user(owner):
            await asyncio.to_thread(self._set_last_user, owner, running.number)

    async def last_user(self, owner: Owner) -> int | None:
        file = self._folder(owner) / "last"
        return await asyncio.to_thread(lambda: int(file.read_text()) if file.exists() else None)

    async def made_at(self, owner: Owner, number: int) -> int | None:
        """When that version's data was backed up. None if no other version has had it since."""
        file = self._file(owner, number)
        if await self.last_user(owner) == number:
            return None
        return await asyncio.to_thread(lambda: int(file.stat().st_mtime) if file.exists() else None)

    async def restore(
        self, owner: Owner, installed: Installed, number: int, switch: Callable[[], Awaitable[None]]
    ) -> None:
        """Brings back the data as that version left it, and switches before any call gets it."""

        async def before_replacing() -> None:
            await self._hand_over(owner, installed, number)
            await switch()

        await self._site_data.restore_file(
            owner, installed, self._file(owner, number), before_replacing
        )

    async def _hand_over(self, owner: Owner, installed: Installed, number: int) -> None:
        last = await self.last_user(owner)
        if last == number:
            return
        earlier = last or number - 1
        if earlier and (await self._site_data.report(owner, installed)).bytes:
            await self._site_data.copy(owner, installed, self._file(owner, earlier))
        await asyncio.to_thread(self._set_last_user, owner, number)

    def _set_last_user(self, owner: Owner, number: int) -> None:
        folder = self._folder(owner)
        folder.mkdir(mode=0o700, parents=True, exist_ok=True)
        write_privately(folder / "last", str(number))
        for old in sorted(folder.glob("*.tar.gz"), key=lambda file: file.stat().st_mtime)[:-_KEEP]:
            old.unlink()

    def _file(self, owner: Owner, number: int) -> Path:
        return self._folder(owner) / f"{number}.tar.gz"

    def _folder(self, owner: Owner) -> Path:
        return update_backups_folder(self._state_folder, owner)


def _keeps_data(installed: Installed) -> bool:
    return installed.capability.manifest.bridge.storage

"""Remembers who has had a container, also across a restart, and ends their workspaces."""

import asyncio
import logging
import time
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from pathlib import Path

from selu_bridge.runtimes.base import Runtime, RuntimeFault
from selu_bridge.runtimes.launch import Launch

log = logging.getLogger(__name__)

# Names a new workspace until its container has started, so that it expires even if none does.
_STARTING = ".starting"
_FRESH = "The tool's container was started anew, so its state from earlier calls is gone"


class Sessions:
    """A file for each owner. It holds their workspace's name, and its time is the last use."""

    def __init__(self, folder: Path, runtime: Runtime, keep_seconds: float) -> None:
        folder.mkdir(exist_ok=True)
        self._folder = folder
        self._runtime = runtime
        self._keep_seconds = keep_seconds
        self._in_use: set[Path] = set()
        self._sweeping = asyncio.Lock()

    @asynccontextmanager
    async def hold(self, launch: Launch) -> AsyncIterator[None]:
        """Keeps the workspace from expiring."""
        marker = self._folder / launch.owner.key
        async with self._sweeping:
            self._in_use.add(marker)
        try:
            if workspace := _workspace(launch):
                await asyncio.to_thread(_note_if_new, marker, workspace)
            yield
        finally:
            await asyncio.to_thread(_touch_if_there, marker)
            self._in_use.discard(marker)

    async def begin(self, launch: Launch) -> str | None:
        """Notes a started container. Returns what to tell a caller who had one before."""
        if launch.owner.session is None or launch.is_throwaway or launch.spare_id:
            return None
        workspace = _workspace(launch)
        before = await asyncio.to_thread(_replace, self._folder / launch.owner.key, workspace)
        if before is None:
            return None
        if not workspace:
            return f"{_FRESH}."
        return f"{_FRESH}, {'except for' if before == workspace else 'and so is'} its workspace."

    async def sweep(self) -> None:
        for marker in await asyncio.to_thread(lambda: list(self._folder.iterdir())):
            async with self._sweeping:
                try:
                    if marker.with_suffix("") in self._in_use:
                        await asyncio.to_thread(_touch_if_there, marker)
                    elif await asyncio.to_thread(self._has_expired, marker):
                        await self._expire(marker)
                except (RuntimeFault, OSError) as error:
                    log.warning("Could not delete a workspace that has expired: %s", error)

    def _has_expired(self, marker: Path) -> bool:
        return marker.exists() and marker.stat().st_mtime + self._keep_seconds < time.time()

    async def _expire(self, marker: Path) -> None:
        if workspace := await asyncio.to_thread(marker.read_text):
            await self._runtime.remove_volume(workspace)
            # It stays for as long again, so that a late caller still hears of the loss.
            await asyncio.to_thread(marker.write_text, "")
        else:
            await asyncio.to_thread(marker.unlink)


def _workspace(launch: Launch) -> str:
    return "".join(volume.name for volume in launch.volumes if volume.kind == "workspace")


def _note_if_new(marker: Path, workspace: str) -> None:
    if not marker.exists() or marker.read_text() != workspace:
        marker.with_suffix(_STARTING).write_text(workspace)


def _replace(marker: Path, text: str) -> str | None:
    before = marker.read_text() if marker.exists() else None
    # A workspace that an update has dropped must still expire.
    marker.write_text(text or before or "")
    if text:
        marker.with_suffix(_STARTING).unlink(missing_ok=True)
    return before


def _touch_if_there(marker: Path) -> None:
    if marker.exists():
        marker.touch()

"""Remembers across restarts who has had a container, and deletes unused workspaces."""

import asyncio
import logging
import time
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from pathlib import Path

from selu_bridge.runtimes.base import Runtime, RuntimeFault
from selu_bridge.runtimes.launch import Launch

log = logging.getLogger(__name__)

# A file with this suffix names a new workspace, so that it expires even if the start fails.
_STARTING = ".starting"
_STATE_LOST = "The tool's container was started anew, so its state from earlier calls is gone"


class Sessions:
    """Keeps a file for each owner: its text is the workspace's name, its time the last use."""

    def __init__(self, folder: Path, runtime: Runtime, keep_seconds: float) -> None:
        folder.mkdir(exist_ok=True)
        self._folder = folder
        self._runtime = runtime
        self._keep_seconds = keep_seconds
        self._in_use: set[Path] = set()
        self._lock = asyncio.Lock()

    @asynccontextmanager
    async def hold(self, launch: Launch) -> AsyncIterator[None]:
        """Keeps the owner's workspace from expiring until the block ends."""
        marker = self._folder / launch.owner.key
        async with self._lock:
            self._in_use.add(marker)
        try:
            if workspace := _workspace(launch):
                await asyncio.to_thread(_mark_starting, marker, workspace)
            yield
        finally:
            await asyncio.to_thread(_touch_if_there, marker)
            self._in_use.discard(marker)

    async def begin(self, launch: Launch) -> str | None:
        """Records a start. Returns a notice if the owner has had a container before."""
        if launch.owner.session is None or launch.is_discovery or launch.spare_id:
            return None
        workspace = _workspace(launch)
        before = await asyncio.to_thread(_replace, self._folder / launch.owner.key, workspace)
        if before is None:
            return None
        if not workspace:
            return f"{_STATE_LOST}."
        return (
            f"{_STATE_LOST}, {'except for' if before == workspace else 'and so is'} its workspace."
        )

    async def delete_expired(self) -> None:
        for marker in await asyncio.to_thread(lambda: list(self._folder.iterdir())):
            async with self._lock:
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
            # The file stays for one more period, so that a returning user is told of the loss.
            await asyncio.to_thread(marker.write_text, "")
        else:
            await asyncio.to_thread(marker.unlink)


def _workspace(launch: Launch) -> str:
    return "".join(volume.name for volume in launch.volumes if volume.kind == "workspace")


def _mark_starting(marker: Path, workspace: str) -> None:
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

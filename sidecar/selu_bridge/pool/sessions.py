"""Remembers across restarts who has had a container, and deletes their workspaces and caches."""

import asyncio
import logging
import time
from collections.abc import AsyncIterator, Iterable, Iterator
from contextlib import asynccontextmanager, contextmanager, suppress
from pathlib import Path

from selu_bridge.core.files import is_disk_full
from selu_bridge.core.shares import Person
from selu_bridge.runtimes.base import Runtime, RuntimeFault
from selu_bridge.runtimes.launch import Launch

log = logging.getLogger(__name__)

# A file with this suffix names a new workspace, so that it expires even if the start fails.
_STARTING = ".starting"
_CACHE = ".cache"
_STATE_LOST = "The tool's container was started anew, so its state from earlier calls is gone"


class Sessions:
    """Keeps a file for each owner: its text is the workspace's name, its time the last use.

    In `users`, each user has a folder with an empty file for each such file and each cache.
    """

    def __init__(self, folder: Path, runtime: Runtime, keep_seconds: float) -> None:
        folder.mkdir(exist_ok=True)
        self._folder = folder
        self._users = folder.with_name("users")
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
            if (person := launch.owner.person) and not launch.is_temporary:
                with _optional_on_full_disk(launch):
                    await asyncio.to_thread(self._record_user, person, launch)
            if workspace := _workspace(launch):
                await asyncio.to_thread(_mark_starting, marker, workspace)
            yield
        finally:
            await asyncio.to_thread(_touch_if_there, marker)
            self._in_use.discard(marker)

    async def begin(self, launch: Launch) -> str | None:
        """Records a start. Returns a notice if the owner has had a container before."""
        if launch.owner.session is None or launch.is_temporary or launch.spare_id:
            return None
        workspace = _workspace(launch)
        before = None
        with _optional_on_full_disk(launch):
            before = await asyncio.to_thread(_replace, self._folder / launch.owner.key, workspace)
        if before is None:
            return None
        if not workspace:
            return f"{_STATE_LOST}."
        return (
            f"{_STATE_LOST}, {'except for' if before == workspace else 'and so is'} its workspace."
        )

    async def erase(self, person: Person, caches: Iterable[str]) -> None:
        """Deletes a user's workspaces and caches, and these too. Stop their containers first."""
        entries = await asyncio.to_thread(lambda: list(self._users.glob(f"{person.key}/*")))
        markers = [
            self._folder / f"{entry.name}{suffix}"
            for entry in entries
            if entry.suffix != _CACHE
            for suffix in ("", _STARTING)
        ]
        volumes = {*caches, *(entry.stem for entry in entries if entry.suffix == _CACHE)}
        volumes |= await asyncio.to_thread(lambda: {m.read_text() for m in markers if m.exists()})
        for volume in filter(None, volumes):
            await self._runtime.remove_volume(volume)
        for file in (*markers, *entries):
            await asyncio.to_thread(file.unlink, missing_ok=True)

    def _record_user(self, person: Person, launch: Launch) -> None:
        folder = self._users / person.key
        folder.mkdir(mode=0o700, parents=True, exist_ok=True)
        caches = [f"{volume.name}{_CACHE}" for volume in launch.volumes if volume.kind == "cache"]
        for name in (launch.owner.key, *caches):
            (folder / name).touch()

    def _forget_ended_sessions(self) -> None:
        for entry in self._users.glob("*/*"):
            marker = self._folder / entry.name
            is_known = marker.exists() or marker.with_suffix(_STARTING).exists()
            if entry.suffix != _CACHE and not is_known and self._has_expired(entry):
                with suppress(FileNotFoundError):
                    entry.unlink()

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
        await asyncio.to_thread(self._forget_ended_sessions)

    def _has_expired(self, marker: Path) -> bool:
        return marker.exists() and marker.stat().st_mtime + self._keep_seconds < time.time()

    async def _expire(self, marker: Path) -> None:
        if workspace := await asyncio.to_thread(marker.read_text):
            await self._runtime.remove_volume(workspace)
            # The file stays for one more period, so that a returning user is told of the loss.
            await asyncio.to_thread(marker.write_text, "")
        else:
            await asyncio.to_thread(marker.unlink)


@contextmanager
def _optional_on_full_disk(launch: Launch) -> Iterator[None]:
    """On a full disk, a container that has no volume of a user's starts without its record."""
    try:
        yield
    except OSError as error:
        if not is_disk_full(error) or any(volume.kind != "storage" for volume in launch.volumes):
            raise


def _workspace(launch: Launch) -> str:
    return "".join(volume.name for volume in launch.volumes if volume.kind == "workspace")


def _mark_starting(marker: Path, workspace: str) -> None:
    if not marker.exists() or marker.read_text() != workspace:
        marker.with_suffix(_STARTING).write_text(workspace)


def _replace(marker: Path, text: str) -> str | None:
    before = marker.read_text() if marker.exists() else None
    # A workspace that an update has dropped must still expire.
    if text and text != before:
        marker.write_text(text)
    else:
        marker.touch()
    if text:
        marker.with_suffix(_STARTING).unlink(missing_ok=True)
    return before


def _touch_if_there(marker: Path) -> None:
    if marker.exists():
        marker.touch()

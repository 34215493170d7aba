"""What surrounds a running container: its session's record, and the watch on its volumes."""

import asyncio
import contextlib
import logging
import time
from collections.abc import AsyncIterator
from pathlib import Path

from selu_bridge.calls.checks import image_changed
from selu_bridge.calls.recent import Recent
from selu_bridge.calls.sessions import Sessions
from selu_bridge.calls.storage import note_owner
from selu_bridge.calls.worker import Worker
from selu_bridge.errors import CallError
from selu_bridge.limits import MIB, Limits, variable
from selu_bridge.runtimes.base import Runtime, RuntimeFault
from selu_bridge.runtimes.launch import Launch

log = logging.getLogger(__name__)

_BUSY_PAUSE_SECONDS = 1
_IDLE_PAUSE_SECONDS = 30
# Measuring takes at most a twentieth of the time.
_PAUSE_PER_SECOND_MEASURED = 20


class Lifecycle:
    def __init__(
        self, runtime: Runtime, sessions: Sessions, limits: Limits, recent: Recent, folder: Path
    ) -> None:
        self._state_folder = folder
        self._recent = recent
        self._runtime = runtime
        self._sessions = sessions
        self._limits = limits

    @contextlib.asynccontextmanager
    async def running(self, launch: Launch) -> AsyncIterator[Worker]:
        async with contextlib.AsyncExitStack() as stack:
            if await self._runtime.image_id(launch.capability) != launch.image_id:
                raise image_changed(launch.capability.id)
            # Before the hold, so that a refused call does not renew an overfull workspace.
            if excess := await self._excess(launch):
                raise excess
            await stack.enter_async_context(self._sessions.hold(launch))
            worker = await Worker.start(self._runtime, launch, self._limits, self._recent)
            stack.push_async_callback(worker.stop)
            notice = await self._sessions.begin(launch)
            worker.notice = None if worker.instance.was_running else notice
            if launch.volumes:
                await asyncio.to_thread(note_owner, self._state_folder, launch)
            if launch.volumes and not self._runtime.caps_volumes:
                stack.callback(asyncio.create_task(self._watch(launch, worker)).cancel)
            yield worker

    @contextlib.asynccontextmanager
    async def adopted(self, worker: Worker, launch: Launch) -> AsyncIterator[None]:
        """Makes a running spare a user's own."""
        worker.launch = launch
        async with self._sessions.hold(launch):
            worker.notice = await self._sessions.begin(launch)
            yield

    async def _watch(self, launch: Launch, worker: Worker) -> None:
        """Docker has no quota on a volume, so a container that outgrows one is stopped."""
        measured_at, took = time.monotonic(), 0.0
        while True:
            await asyncio.sleep(max(_BUSY_PAUSE_SECONDS, took * _PAUSE_PER_SECOND_MEASURED))
            now = time.monotonic()
            if worker.was_busy_since(measured_at) or now - measured_at > _IDLE_PAUSE_SECONDS:
                try:
                    excess = await self._excess(launch)
                except RuntimeFault as fault:
                    log.warning(
                        "Could not measure the volumes of %s: %s", launch.capability.id, fault
                    )
                    excess = None
                if excess:
                    await worker.abort(excess)
                    return
                measured_at, took = now, min(time.monotonic() - now, 1)

    async def _excess(self, launch: Launch) -> CallError | None:
        limit = self._limits.max_volume_mb
        for volume in [] if self._runtime.caps_volumes else launch.volumes:
            if (size := await self._runtime.volume_bytes(volume.name)) > limit * MIB:
                log.warning("The volume %s is over its limit", volume.name)
                return CallError(
                    "storage_full",
                    f"The {volume.kind} of {launch.capability.id} holds {size / MIB:,.1f} MB, over "
                    f"the limit of {limit:,} MB. Nothing in it was deleted. The sidecar's operator "
                    f"can make room in it or raise {variable('max_volume_mb')}.",
                )
        return None

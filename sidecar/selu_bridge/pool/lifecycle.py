"""Starts one container, watches it and stops it."""

import asyncio
import contextlib
import logging
import time
from collections.abc import AsyncIterator, Awaitable, Callable
from dataclasses import dataclass
from pathlib import Path

from selu_bridge.core.errors import CallError
from selu_bridge.core.limits import MIB, Limits, variable
from selu_bridge.pool import volume_owners
from selu_bridge.pool.history import History
from selu_bridge.pool.sessions import Sessions
from selu_bridge.pool.worker import Worker
from selu_bridge.protocols.factory import ClientFactory
from selu_bridge.runtimes.base import Runtime, RuntimeFault
from selu_bridge.runtimes.launch import Launch

log = logging.getLogger(__name__)

# How often the volumes of a busy and of an idle container are measured.
_BUSY_PAUSE_SECONDS = 1
_IDLE_PAUSE_SECONDS = 30
# Measuring takes at most a twentieth of the time.
_PAUSE_PER_SECOND_MEASURED = 20


def image_changed(capability_id: str) -> CallError:
    return CallError("stale_pin", f"The image of {capability_id} has just changed.")


@dataclass
class Lifecycle:
    """Starts a container through the runtime, records its session and watches its volumes."""

    runtime: Runtime
    sessions: Sessions
    limits: Limits
    history: History
    state_folder: Path
    create_client: ClientFactory
    # Runs while the owner has no container, and may raise to prevent the start.
    before_start: Callable[[Launch], Awaitable[None]]

    @contextlib.asynccontextmanager
    async def running(self, launch: Launch) -> AsyncIterator[Worker]:
        """Yields a ready worker, and stops its container afterwards."""
        async with contextlib.AsyncExitStack() as stack:
            if await self.runtime.image_id(launch.capability) != launch.image_id:
                raise image_changed(launch.capability.id)
            # Checked first, so that a refused call does not put off a full workspace's expiry.
            if error := await self._volume_error(launch):
                raise error
            await self.before_start(launch)
            await stack.enter_async_context(self.sessions.hold(launch))
            instance = await self.runtime.start(launch)
            client = self.create_client(launch.capability, instance, self.limits)
            worker = Worker(launch, instance, client, self.limits, self.history)
            await worker.await_ready()
            stack.push_async_callback(worker.stop)
            notice = await self.sessions.begin(launch)
            worker.notice = None if worker.was_taken_over else notice
            if launch.volumes:
                await asyncio.to_thread(volume_owners.record, self.state_folder, launch)
            if launch.volumes and not self.runtime.caps_volumes:
                stack.callback(asyncio.create_task(self._watch(launch, worker)).cancel)
            yield worker

    @contextlib.asynccontextmanager
    async def adopted(self, worker: Worker, launch: Launch) -> AsyncIterator[None]:
        """Gives a running spare to a user."""
        worker.launch = launch
        async with self.sessions.hold(launch):
            worker.notice = await self.sessions.begin(launch)
            yield

    async def _watch(self, launch: Launch, worker: Worker) -> None:
        """Stops a container whose volume outgrows the limit, since Docker has no quota for it."""
        measured_at, took = time.monotonic(), 0.0
        while True:
            await asyncio.sleep(max(_BUSY_PAUSE_SECONDS, took * _PAUSE_PER_SECOND_MEASURED))
            now = time.monotonic()
            if worker.was_busy_since(measured_at) or now - measured_at > _IDLE_PAUSE_SECONDS:
                try:
                    error = await self._volume_error(launch)
                except RuntimeFault as fault:
                    log.warning(
                        "Could not measure the volumes of %s: %s", launch.capability.id, fault
                    )
                    error = None
                if error:
                    await worker.abort(error)
                    return
                measured_at, took = now, min(time.monotonic() - now, 1)

    async def _volume_error(self, launch: Launch) -> CallError | None:
        """The error to give if one of the volumes is over the limit."""
        limit = self.limits.max_volume_mb
        for volume in [] if self.runtime.caps_volumes else launch.volumes:
            if (size := await self.runtime.volume_bytes(volume.name)) > limit * MIB:
                log.warning("The volume %s is over its limit", volume.name)
                return CallError(
                    "storage_full",
                    f"The {volume.kind} of {launch.capability.id} holds {size / MIB:,.1f} MB, over "
                    f"the limit of {limit:,} MB. Nothing in it was deleted. The sidecar's operator "
                    f"can make room in it or raise {variable('max_volume_mb')}.",
                )
        return None

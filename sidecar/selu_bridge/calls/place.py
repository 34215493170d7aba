"""An owner's claim on a container, which may not have started yet."""

import asyncio
import time

from selu_bridge.calls.worker import Worker
from selu_bridge.errors import CallError
from selu_bridge.runtimes.launch import Launch

STOPPING = "The sidecar is stopping."


class Place:
    def __init__(self, launch: Launch) -> None:
        self.launch = launch
        self.worker: Worker | None = None
        self.failure = CallError("overloaded", STOPPING)
        self.settled = asyncio.Event()
        self.retired = False
        self.gone = asyncio.Event()
        self.drained = asyncio.Event()
        # Set when a spare has found its user, or is to go without one.
        self.decided = asyncio.Event()
        self.turns = asyncio.Semaphore(launch.capability.manifest.concurrency)
        self.calls = 0
        self.idle_since = time.monotonic()
        self.idle_timer: asyncio.TimerHandle | None = None

    @property
    def is_spare(self) -> bool:
        return self.launch.spare_id is not None

    def free_worker(self, launch: Launch) -> Worker | None:
        """Its worker, if that can take this call at once."""
        is_free = self.settled.is_set() and not self.turns.locked()
        fits = self.worker and self.worker.is_connected and self.launch.secrets == launch.secrets
        return self.worker if is_free and fits else None

    def eviction_order(self) -> tuple[bool, bool, float]:
        is_environment = self.launch.capability.manifest.kind == "environment"
        return not self.is_spare, is_environment, self.idle_since

    async def end_within(self, grace: float) -> None:
        """For a retired one. Returns when its container is gone."""
        await self.settled.wait()
        try:
            await asyncio.wait_for(self.drained.wait(), grace)
        except TimeoutError:
            if self.worker:
                message = f"An administrator stopped {self.launch.capability.id}."
                await self.worker.abort(CallError("interrupted", message))
        await self.gone.wait()

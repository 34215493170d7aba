"""The pool's record of one container."""

import asyncio
import time

from selu_bridge.core.errors import CallError
from selu_bridge.core.shares import Turns
from selu_bridge.pool.worker import Worker
from selu_bridge.runtimes.launch import Launch

STOPPING = "The sidecar is stopping."


class Slot:
    """Tracks an owner's container and its calls, from before its start until it is gone."""

    def __init__(self, launch: Launch) -> None:
        self.launch = launch
        self.worker: Worker | None = None
        # What waiting calls are told if the start ends without a worker.
        self.failure = CallError("overloaded", STOPPING)
        # False while it waits for free capacity, or for its owner's previous container to go.
        self.start_began = False
        self.start_ended = asyncio.Event()
        self.retired = False
        self.gone = asyncio.Event()
        # Set when it is retired and has no calls left.
        self.drained = asyncio.Event()
        # Set when a spare is given to a user, or is retired without one.
        self.spare_wait_over = asyncio.Event()
        self.call_limit = Turns(launch.capability.manifest.concurrency)
        self.calls = 0
        self.idle_since = time.monotonic()
        self.idle_timer: asyncio.TimerHandle | None = None

    @property
    def is_spare(self) -> bool:
        return self.launch.spare_id is not None

    def worker_if_free(self, launch: Launch) -> Worker | None:
        """The worker, if it can take this call without any waiting."""
        is_free = self.start_ended.is_set() and not self.call_limit.is_full
        fits = self.worker and self.worker.is_connected and self.launch.config == launch.config
        return self.worker if is_free and fits else None

    async def end_within(self, grace: float) -> None:
        """Waits until a retired slot's container is gone. Calls are aborted after `grace`."""
        await self.start_ended.wait()
        try:
            async with asyncio.timeout(grace):
                await self.drained.wait()
        except TimeoutError:
            if self.worker:
                message = f"An administrator stopped {self.launch.capability.id}."
                await self.worker.abort(CallError("interrupted", message))
        await self.gone.wait()

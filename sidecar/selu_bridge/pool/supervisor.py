"""Starts and stops each slot's container, in a task that no caller can cancel."""

import asyncio
import logging
from collections.abc import AsyncIterator, Callable
from contextlib import AsyncExitStack, asynccontextmanager

from selu_bridge.core.errors import CallError
from selu_bridge.core.files import is_disk_full
from selu_bridge.core.remedies import sidecar_broke
from selu_bridge.pool.backoff import Backoff
from selu_bridge.pool.lifecycle import Lifecycle
from selu_bridge.pool.slot import Slot
from selu_bridge.runtimes.base import NotReady, RuntimeFault
from selu_bridge.runtimes.launch import Owner

log = logging.getLogger(__name__)


class Supervisor:
    """Runs an owner's containers one after another, so that no volume has two writers."""

    def __init__(
        self, lifecycle: Lifecycle, max_containers: int, retire: Callable[[Slot], None]
    ) -> None:
        self.backoff = Backoff()
        # Oldest first. A retired slot stays here until its container is gone.
        self.live: list[Slot] = []
        self._lifecycle = lifecycle
        self._retire = retire
        self._capacity = asyncio.Semaphore(max_containers)
        self._last_task: dict[Owner, asyncio.Task[None]] = {}

    def has(self, owner: Owner) -> bool:
        """Whether the owner has a container that is starting, running or stopping."""
        return owner in self._last_task

    def begin(self, slot: Slot) -> None:
        """Starts the slot's container, once the owner's previous one is gone."""
        owner = slot.launch.owner
        self.live.append(slot)
        self._last_task[owner] = asyncio.create_task(self._run(slot, self._last_task.get(owner)))

    def transfer(self, old_owner: Owner, new_owner: Owner) -> None:
        self._last_task[new_owner] = self._last_task.pop(old_owner)

    @asynccontextmanager
    async def without_container(self, owner: Owner, timeout: float) -> AsyncIterator[None]:
        """Waits until the owner's container is gone, and delays the next until the block ends."""
        predecessor, is_over = self._last_task.get(owner), asyncio.Event()

        async def placeholder() -> None:
            if predecessor:
                await asyncio.wait([predecessor])
            await is_over.wait()
            self._end(owner)

        self._last_task[owner] = asyncio.create_task(placeholder())
        try:
            if predecessor and (await asyncio.wait([predecessor], timeout=timeout))[1]:
                message = f"The capability stayed busy for {timeout:g} s, so nothing was done."
                raise CallError("overloaded", f"{message} You can stop it first.")
            yield
        finally:
            is_over.set()

    async def ended(self) -> None:
        await asyncio.gather(*self._last_task.values())

    async def _run(self, slot: Slot, predecessor: asyncio.Task[None] | None) -> None:
        try:
            if predecessor:
                await asyncio.wait([predecessor])
            # Checked here too, because the previous container may just have crashed.
            if refusal := self.backoff.refusal(slot.launch):
                raise refusal
            async with self._capacity:
                if not slot.drained.is_set():
                    await self._hold_container(slot)
        except CallError as error:
            slot.failure = error
        except RuntimeFault as fault:
            slot.failure = CallError("container_failed", str(fault))
            if isinstance(fault, NotReady):
                self.backoff.record_failed_start(slot.launch, str(fault))
        except Exception as error:
            if is_disk_full(error):
                message = (
                    f"The sidecar's disk is full, so {slot.launch.capability.id} cannot start."
                )
                slot.failure = CallError("storage_full", message)
            else:
                log.exception("Starting or stopping %s broke", slot.launch.capability.id)
                slot.failure = CallError("internal_error", sidecar_broke())
        finally:
            self._retire(slot)
            slot.start_ended.set()
            slot.gone.set()
            self.live.remove(slot)
            self._end(slot.launch.owner)

    async def _hold_container(self, slot: Slot) -> None:
        slot.start_began = True
        async with AsyncExitStack() as stack:
            worker = await stack.enter_async_context(self._lifecycle.running(slot.launch))
            slot.worker = worker
            if worker.launch.spare_id:
                await slot.spare_wait_over.wait()
                if not slot.is_spare:
                    await stack.enter_async_context(self._lifecycle.adopted(worker, slot.launch))
            slot.start_ended.set()
            await slot.drained.wait()
            if worker.crash:
                self.backoff.record_crash(slot.launch, worker.crash)

    def _end(self, owner: Owner) -> None:
        if self._last_task.get(owner) is asyncio.current_task():
            del self._last_task[owner]

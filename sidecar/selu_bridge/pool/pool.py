"""Decides which container serves a call, and when containers start and stop.

No decision awaits anything, so two calls can never both decide to start the same container.
"""

import asyncio
import time
from collections import Counter
from collections.abc import AsyncIterator, Callable
from contextlib import asynccontextmanager

from selu_bridge.core.errors import CallError
from selu_bridge.core.limits import Limits, variable
from selu_bridge.pool.lifecycle import Lifecycle
from selu_bridge.pool.slot import STOPPING, Slot
from selu_bridge.pool.supervisor import Supervisor
from selu_bridge.pool.worker import Worker
from selu_bridge.runtimes.base import Instance
from selu_bridge.runtimes.launch import Launch, Owner


class Pool:
    """Has at most one active slot for each owner. A retired slot takes no new calls."""

    def __init__(
        self,
        lifecycle: Lifecycle,
        is_outdated: Callable[[Launch, Instance | None], bool],
        limits: Limits,
    ) -> None:
        self._is_outdated = is_outdated
        self._limits = limits
        self._slots: dict[Owner, Slot] = {}
        self._supervisor = Supervisor(lifecycle, limits.max_containers, self._retire)
        self._waiting: Counter[tuple[str, str]] = Counter()
        self._is_closed = False

    @asynccontextmanager
    async def lease(self, launch: Launch, timeout: float) -> AsyncIterator[Worker]:
        """Lends a connected worker for one call. If entering raises, nothing has run."""
        slot, worker = await self._acquire(launch, timeout)
        try:
            yield worker
        finally:
            slot.call_limit.release()
            self._leave(slot)
            if not worker.is_unusable and launch.may_have_spare:
                self._ensure_spare(launch)

    def slots(self, matches: Callable[[Owner], bool]) -> list[Slot]:
        """The matching owners' slots that still have or await a container, oldest first."""
        return [slot for slot in self._supervisor.live if matches(slot.launch.owner)]

    async def stop(self, matches: Callable[[Owner], bool], grace: float) -> None:
        """Stops the matching owners' containers. Calls that outlast `grace` are cut short."""
        slots = self.slots(matches)
        for slot in slots:
            self._retire(slot)
        await asyncio.gather(*(slot.end_within(grace) for slot in slots))
        self._supervisor.backoff.reset(matches)

    @asynccontextmanager
    async def pause(self, owner: Owner, timeout: float) -> AsyncIterator[None]:
        """Keeps the owner without a container. Running calls finish first, and new ones wait."""
        if slot := self._slots.get(owner):
            self._retire(slot)
        async with self._supervisor.without_container(owner, timeout):
            yield

    def retire_outdated(self) -> None:
        """Retires the containers of capabilities that were changed, rebuilt or removed."""
        self._supervisor.backoff.reset(lambda _: True)
        for slot in list(self._slots.values()):
            if self._is_outdated(slot.launch, slot.worker.instance if slot.worker else None):
                self._retire(slot)

    async def close(self) -> None:
        self._is_closed = True
        for slot in self._supervisor.live:
            self._retire(slot)
            slot.drained.set()
        await self._supervisor.ended()

    async def _acquire(self, launch: Launch, timeout: float) -> tuple[Slot, Worker]:
        slot = self._slots.get(launch.owner)
        if slot and (worker := slot.worker_if_free(launch)):
            # The usual case, in which nothing waits and so no timer is needed.
            await self._enter(launch).call_limit.acquire()
            return slot, worker
        name, queue = launch.capability.id, (launch.owner.tenant, launch.owner.installation)
        if self._waiting[queue] >= self._limits.max_queue:
            raise CallError(
                "overloaded",
                f"{self._limits.max_queue} calls are already waiting for {name} "
                f"({variable('max_queue')}).",
            )
        self._waiting[queue] += 1
        # The time that a start may take is not part of the call's own.
        seconds = timeout + self._limits.start_seconds
        deadline = asyncio.get_running_loop().time() + seconds
        try:
            while not self._is_closed:
                slot = self._enter(launch)
                if worker := await self._wait_for_worker(slot, deadline):
                    return slot, worker
            raise CallError("overloaded", STOPPING)
        except TimeoutError:
            raise CallError("overloaded", f"{name} stayed busy for {seconds:g} s.") from None
        finally:
            self._waiting[queue] -= 1

    async def _wait_for_worker(self, slot: Slot, deadline: float) -> Worker | None:
        """Waits until the slot can take the call. Returns None if its container has died."""
        has_permit = False
        try:
            await self._wait_for_start(slot, deadline)
            if slot.worker is None:
                raise slot.failure.copy()
            async with asyncio.timeout_at(deadline):
                has_permit = await slot.call_limit.acquire()
                if await slot.worker.is_reachable():
                    return slot.worker
        except BaseException:
            self._release(slot, has_permit)
            raise
        self._release(slot, has_permit)
        return None

    async def _wait_for_start(self, slot: Slot, deadline: float) -> None:
        """Waits past the deadline for a start that is under way, so that its failure is known."""
        try:
            async with asyncio.timeout_at(deadline):
                await slot.start_ended.wait()
        except TimeoutError:
            if not slot.start_began:
                raise
            async with asyncio.timeout_at(deadline + self._limits.start_seconds):
                await slot.start_ended.wait()

    def _release(self, slot: Slot, has_permit: bool) -> None:
        if has_permit:
            slot.call_limit.release()
        self._leave(slot)

    def _enter(self, launch: Launch) -> Slot:
        """Counts a call in its owner's slot, which is created if there is none."""
        # A call that has waited through an update must not start the old version again.
        if self._is_outdated(launch, None):
            message = f"{launch.capability.id} was changed or removed while the call waited."
            raise CallError("overloaded", message)
        slot = self._slots.get(launch.owner)
        # A container that has credentials in its environment must be replaced to get new ones.
        if slot and slot.launch.secrets != launch.secrets:
            self._retire(slot)
            spare = self._slots.get(launch.owner.spare_owner)
            if spare and spare.launch.secrets == slot.launch.secrets:
                self._retire(spare)
            slot = None
        if slot is None:
            if refusal := self._supervisor.backoff.refusal(launch):
                raise refusal
            slot = self._claim_spare(launch) or self._create(launch)
        slot.calls += 1
        self._evict_idle()
        return slot

    def _create(self, launch: Launch) -> Slot:
        slot = self._slots[launch.owner] = Slot(launch)
        self._supervisor.begin(slot)
        return slot

    def _claim_spare(self, launch: Launch) -> Slot | None:
        spare_owner = launch.owner.spare_owner
        spare = self._slots.get(spare_owner) if launch.may_have_spare else None
        # The spare is not used while this owner's previous container is still stopping.
        if spare is None or self._supervisor.has(launch.owner):
            return None
        if (spare.launch.image_id, spare.launch.secrets) != (launch.image_id, launch.secrets):
            self._retire(spare)
            return None
        self._slots[launch.owner] = self._slots.pop(spare_owner)
        self._supervisor.transfer(spare_owner, launch.owner)
        spare.launch = launch
        spare.spare_wait_over.set()
        return spare

    def _ensure_spare(self, launch: Launch) -> None:
        """Starts a spare if there is free capacity. Called after a call, so as not to slow it."""
        spare, own = self._slots.get(launch.owner.spare_owner), self._slots.get(launch.owner)
        if spare is None:
            if (
                own is None
                or own.launch.secrets != launch.secrets
                or self._is_outdated(launch, None)
                or len(self._supervisor.live) >= self._limits.max_containers
                or sum(slot.is_spare for slot in self._supervisor.live) >= self._limits.max_spares
            ):
                return
            spare = self._create(launch.spare())
        self._mark_idle(spare)

    def _leave(self, slot: Slot) -> None:
        slot.calls -= 1
        if slot.retired or slot.launch.is_discovery or (slot.worker and slot.worker.is_unusable):
            self._retire(slot)
        elif slot.calls == 0:
            self._mark_idle(slot)
            self._evict_idle()

    def _mark_idle(self, slot: Slot) -> None:
        slot.idle_since = time.monotonic()
        if slot.idle_timer is None:
            self._retire_if_idle(slot)

    def _retire_if_idle(self, slot: Slot) -> None:
        """Retires the slot if its idle time is up, or else checks again when it will be."""
        left = slot.idle_since + slot.launch.capability.idle_seconds - time.monotonic()
        slot.idle_timer = None
        if slot.calls == 0 and left <= 0:
            self._retire(slot)
        elif slot.calls == 0:
            slot.idle_timer = asyncio.get_running_loop().call_later(
                left, self._retire_if_idle, slot
            )

    def _evict_idle(self) -> None:
        """Retires idle slots while more owners need a container than `max_containers` allows."""
        if len(self._supervisor.live) <= self._limits.max_containers:
            return
        # A retired slot still counts while it has calls.
        owners = {s.launch.owner for s in self._supervisor.live if s.calls or not s.retired}
        if (excess := len(owners) - self._limits.max_containers) > 0:
            idle = (slot for slot in self._slots.values() if slot.calls == 0)
            for slot in sorted(idle, key=Slot.eviction_order)[:excess]:
                self._retire(slot)

    def _retire(self, slot: Slot) -> None:
        """Gives the slot no new calls. Its container stops when the last call has left."""
        if not slot.retired:
            slot.retired = True
            slot.spare_wait_over.set()
            del self._slots[slot.launch.owner]
        if slot.idle_timer:
            slot.idle_timer.cancel()
        if slot.calls == 0:
            slot.drained.set()

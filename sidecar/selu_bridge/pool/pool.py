"""Decides which container serves a call, and when containers start and stop.

No decision awaits anything, so two calls can never both decide to start the same container.
"""

import asyncio
import time
from collections.abc import AsyncIterator, Callable
from contextlib import ExitStack, asynccontextmanager

from selu_bridge.core.errors import CallError
from selu_bridge.core.limits import Limits
from selu_bridge.core.shares import Person, QueueLimit, Turns
from selu_bridge.pool.eviction import idle_in_order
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
        has_tenants: Callable[[], bool],
    ) -> None:
        self._is_outdated = is_outdated
        self._limits = limits
        self._slots: dict[Owner, Slot] = {}
        self._supervisor = Supervisor(lifecycle, limits.max_containers, self._retire)
        self.queue = QueueLimit(limits)
        # One place for each owner that has calls. An idle container needs none: it can be stopped.
        self._busy = Turns(limits.max_containers, keeps_room=True, has_tenants=has_tenants)
        self._is_closed = False

    @asynccontextmanager
    async def lease(self, launch: Launch, person: Person, timeout: float) -> AsyncIterator[Worker]:
        """Lends a connected worker for one call. If entering raises, nothing has run."""
        permit = object()
        slot, worker = await self._acquire(launch, person, permit, timeout)
        try:
            yield worker
        finally:
            slot.call_limit.release(permit)
            self._leave(slot)
            self._busy.release(launch.owner)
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
        self.forget_failures(matches)

    def forget_failures(self, matches: Callable[[Owner], bool]) -> None:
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
        for slot in list(self._slots.values()):
            if self._is_outdated(slot.launch, slot.worker.instance if slot.worker else None):
                self._retire(slot)

    def require_current(self, launch: Launch) -> None:
        """A call that has waited through an update must not start the old version again."""
        if self._is_outdated(launch, None):
            message = f"{launch.capability.id} was changed or removed while the call waited."
            raise CallError("overloaded", message)

    async def close(self) -> None:
        self._is_closed = True
        for slot in self._supervisor.live:
            self._retire(slot)
            slot.drained.set()
        await self._supervisor.ended()

    async def _acquire(
        self, launch: Launch, person: Person, permit: object, timeout: float
    ) -> tuple[Slot, Worker]:
        """Takes the owner's place among the busy containers, and a permit in its slot."""
        slot = self._slots.get(launch.owner)
        worker = slot and not self._is_outdated(launch, None) and slot.worker_if_free(launch)
        if slot and worker and self._busy.take_if_free(person, launch.owner):
            # The usual case, in which nothing waits and so no timer is needed.
            slot.calls += 1
            slot.call_limit.take_if_free(person, permit)
            return slot, worker
        # The time that a start may take is not part of the call's own.
        name, seconds = launch.capability.id, timeout + self._limits.start_seconds
        deadline = asyncio.get_running_loop().time() + seconds
        try:
            with self.queue.waiting(person, name), ExitStack() as on_failure:
                async with asyncio.timeout_at(deadline):
                    await self._busy.take(person, launch.owner)
                on_failure.callback(self._busy.release, launch.owner)
                while not self._is_closed:
                    slot = self._enter(launch)
                    if worker := await self._wait_for_worker(slot, person, permit, deadline):
                        on_failure.pop_all()
                        return slot, worker
                raise CallError("overloaded", STOPPING)
        except TimeoutError:
            raise CallError("overloaded", f"{name} stayed busy for {seconds:g} s.") from None

    async def _wait_for_worker(
        self, slot: Slot, person: Person, permit: object, deadline: float
    ) -> Worker | None:
        """Waits until the slot can take the call. Returns None if its container has died."""
        with ExitStack() as on_failure:
            on_failure.callback(self._leave, slot)
            await self._wait_for_start(slot, deadline)
            if slot.worker is None:
                raise slot.failure.copy()
            async with asyncio.timeout_at(deadline):
                await slot.call_limit.take(person, permit)
                on_failure.callback(slot.call_limit.release, permit)
                if not await slot.worker.is_reachable():
                    return None
            on_failure.pop_all()
            return slot.worker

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

    def _enter(self, launch: Launch) -> Slot:
        """Counts a call in its owner's slot, which is created if there is none."""
        self.require_current(launch)
        slot = self._slots.get(launch.owner)
        # A container that has its config in its environment must be replaced to get another.
        if slot and slot.launch.config != launch.config:
            self._retire(slot)
            spare = self._slots.get(launch.owner.spare_owner)
            if spare and spare.launch.config == slot.launch.config:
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
        if (spare.launch.image_id, spare.launch.config) != (launch.image_id, launch.config):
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
                or own.launch.config != launch.config
                or self._is_outdated(launch, None)
                or len(self._supervisor.live) >= self._limits.max_containers
                or sum(slot.is_spare for slot in self._supervisor.live) >= self._limits.max_spares
            ):
                return
            spare = self._create(launch.spare())
        self._mark_idle(spare)

    def _leave(self, slot: Slot) -> None:
        slot.calls -= 1
        if slot.retired or slot.launch.is_temporary or (slot.worker and slot.worker.is_unusable):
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
            for slot in idle_in_order(self._slots.values(), self._limits.max_containers)[:excess]:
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

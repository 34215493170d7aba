"""Decides which container serves a call, and when containers start and stop.

Decisions never await, so no two calls can both conclude that a container must be started.
"""

import asyncio
import time
from collections import Counter
from collections.abc import AsyncIterator, Callable
from contextlib import asynccontextmanager
from typing import TYPE_CHECKING

from selu_bridge.calls.lives import Lives
from selu_bridge.calls.place import STOPPING, Place
from selu_bridge.calls.worker import Worker
from selu_bridge.errors import CallError
from selu_bridge.limits import Limits, variable
from selu_bridge.runtimes.base import Instance
from selu_bridge.runtimes.launch import Launch, Owner

if TYPE_CHECKING:
    from selu_bridge.calls.lifecycle import Lifecycle


class Pool:
    def __init__(
        self,
        lifecycle: "Lifecycle",
        is_outdated: Callable[[Launch, Instance | None], bool],
        limits: Limits,
    ) -> None:
        self._is_outdated = is_outdated
        self._limits = limits
        self._places: dict[Owner, Place] = {}
        self._lives = Lives(lifecycle, limits.max_containers, self._retire)
        self._waiting: Counter[tuple[str, str]] = Counter()
        self._is_closed = False

    @asynccontextmanager
    async def lease(self, launch: Launch, patience: float) -> AsyncIterator[Worker]:
        """A connected worker with a turn free. An error from here means that nothing ran."""
        place, worker = await self._queue(launch, patience)
        try:
            yield worker
        finally:
            place.turns.release()
            self._leave(place)
            if not worker.is_spent and launch.may_have_spare:
                self._keep_spare(launch)

    def places(self, is_wanted: Callable[[Owner], bool]) -> list[Place]:
        """The oldest first."""
        return [place for place in self._lives.present if is_wanted(place.launch.owner)]

    async def stop(self, is_wanted: Callable[[Owner], bool], grace: float) -> None:
        """Calls that outlast the grace are cut short. The next call starts a new container."""
        places = self.places(is_wanted)
        for place in places:
            self._retire(place)
        await asyncio.gather(*(place.end_within(grace) for place in places))
        self._lives.backoff.forgive(is_wanted)

    @asynccontextmanager
    async def pause(self, owner: Owner, patience: float) -> AsyncIterator[None]:
        """The owner has no container meanwhile. Its calls finish first, and new ones wait."""
        if place := self._places.get(owner):
            self._retire(place)
        async with self._lives.gap(owner, patience):
            yield

    def retire_outdated(self) -> None:
        self._lives.backoff.forgive(lambda _: True)
        for place in list(self._places.values()):
            if self._is_outdated(place.launch, place.worker.instance if place.worker else None):
                self._retire(place)

    async def close(self) -> None:
        self._is_closed = True
        for place in self._lives.present:
            self._retire(place)
            place.drained.set()
        await self._lives.ended()

    async def _queue(self, launch: Launch, patience: float) -> tuple[Place, Worker]:
        place = self._places.get(launch.owner)
        if place and (worker := place.free_worker(launch)):
            # The usual case, in which nothing waits and so no timer is needed.
            await self._enter(launch).turns.acquire()
            return place, worker
        name, queue = launch.capability.id, (launch.owner.tenant, launch.owner.installation)
        if self._waiting[queue] >= self._limits.max_queue:
            raise CallError(
                "overloaded",
                f"{self._limits.max_queue} calls are already waiting for {name} "
                f"({variable('max_queue')}).",
            )
        self._waiting[queue] += 1
        # A start has its own limit, and its own, more telling, error.
        seconds = patience + self._limits.start_seconds
        try:
            async with asyncio.timeout(seconds):
                while not self._is_closed:
                    place = self._enter(launch)
                    if worker := await self._take_turn(place):
                        return place, worker
                raise CallError("overloaded", STOPPING)
        except TimeoutError:
            raise CallError("overloaded", f"{name} stayed busy for {seconds:g} s.") from None
        finally:
            self._waiting[queue] -= 1

    async def _take_turn(self, place: Place) -> Worker | None:
        """None if the container was gone when the turn came. Leaves the place unless it is won."""
        has_turn = False
        try:
            await place.settled.wait()
            if place.worker is None:
                raise place.failure.anew()
            has_turn = await place.turns.acquire()
            if await place.worker.is_reachable():
                return place.worker
        except BaseException:
            self._give_up(place, has_turn)
            raise
        self._give_up(place, has_turn)
        return None

    def _give_up(self, place: Place, has_turn: bool) -> None:
        if has_turn:
            place.turns.release()
        self._leave(place)

    def _enter(self, launch: Launch) -> Place:
        # Or new calls would join a container of the old revision.
        if self._is_outdated(launch, None):
            message = f"{launch.capability.id} was changed or removed while the call waited."
            raise CallError("overloaded", message)
        place = self._places.get(launch.owner)
        # Credentials in a container's environment change only with the container.
        if place and place.launch.secrets != launch.secrets:
            self._retire(place)
            spare = self._places.get(launch.owner.nobody_yet)
            if spare and spare.launch.secrets == place.launch.secrets:
                self._retire(spare)
            place = None
        if place is None:
            if refusal := self._lives.backoff.refusal(launch):
                raise refusal
            place = self._claim_spare(launch) or self._open(launch)
        place.calls += 1
        self._make_room()
        return place

    def _open(self, launch: Launch) -> Place:
        place = self._places[launch.owner] = Place(launch)
        self._lives.begin(place)
        return place

    def _claim_spare(self, launch: Launch) -> Place | None:
        nobody = launch.owner.nobody_yet
        spare = self._places.get(nobody) if launch.may_have_spare else None
        # Behind a predecessor it would have to wait anyway.
        if spare is None or self._lives.has(launch.owner):
            return None
        if (spare.launch.image_id, spare.launch.secrets) != (launch.image_id, launch.secrets):
            self._retire(spare)
            return None
        self._places[launch.owner] = self._places.pop(nobody)
        self._lives.pass_on(nobody, launch.owner)
        spare.launch = launch
        spare.decided.set()
        return spare

    def _keep_spare(self, launch: Launch) -> None:
        """Only after a call, so that its start slows none, and only in room that nobody wants."""
        spare, own = self._places.get(launch.owner.nobody_yet), self._places.get(launch.owner)
        if spare is None:
            if (
                own is None
                or own.launch.secrets != launch.secrets
                or self._is_outdated(launch, None)
                or len(self._lives.present) >= self._limits.max_containers
                or sum(place.is_spare for place in self._lives.present) >= self._limits.max_spares
            ):
                return
            spare = self._open(launch.spare())
        self._let_idle(spare)

    def _leave(self, place: Place) -> None:
        place.calls -= 1
        if place.retired or place.launch.is_throwaway or (place.worker and place.worker.is_spent):
            self._retire(place)
        elif place.calls == 0:
            self._let_idle(place)
            self._make_room()

    def _let_idle(self, place: Place) -> None:
        place.idle_since = time.monotonic()
        if place.idle_timer is None:
            self._end_if_idle(place)

    def _end_if_idle(self, place: Place) -> None:
        """One timer serves many calls: it is set anew only when it has run out."""
        left = place.idle_since + place.launch.capability.idle_seconds - time.monotonic()
        place.idle_timer = None
        if place.calls == 0 and left <= 0:
            self._retire(place)
        elif place.calls == 0:
            place.idle_timer = asyncio.get_running_loop().call_later(left, self._end_if_idle, place)

    def _make_room(self) -> None:
        if len(self._lives.present) <= self._limits.max_containers:
            return
        # A retired one keeps its room for as long as it has calls.
        owners = {p.launch.owner for p in self._lives.present if p.calls or not p.retired}
        if (excess := len(owners) - self._limits.max_containers) > 0:
            idle = (place for place in self._places.values() if place.calls == 0)
            for place in sorted(idle, key=Place.eviction_order)[:excess]:
                self._retire(place)

    def _retire(self, place: Place) -> None:
        """It gets no new calls, and stops when the last one has left."""
        if not place.retired:
            place.retired = True
            place.decided.set()
            del self._places[place.launch.owner]
        if place.idle_timer:
            place.idle_timer.cancel()
        if place.calls == 0:
            place.drained.set()

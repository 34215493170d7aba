"""Each container's I/O, in a task of its own that no caller's cancellation reaches."""

import asyncio
import logging
from collections.abc import AsyncIterator, Callable
from contextlib import AsyncExitStack, asynccontextmanager
from typing import TYPE_CHECKING

from selu_bridge.calls.backoff import Backoff
from selu_bridge.calls.place import Place
from selu_bridge.errors import CallError
from selu_bridge.runtimes.base import NotReady, RuntimeFault
from selu_bridge.runtimes.launch import Owner

if TYPE_CHECKING:
    from selu_bridge.calls.lifecycle import Lifecycle

log = logging.getLogger(__name__)


class Lives:
    """An owner's containers follow one another, so its volumes never have two writers."""

    def __init__(
        self, lifecycle: "Lifecycle", max_containers: int, retire: Callable[[Place], None]
    ) -> None:
        self.backoff = Backoff()
        # Retired ones too, until their container is gone. The oldest first.
        self.present: list[Place] = []
        self._lifecycle = lifecycle
        self._retire = retire
        self._room = asyncio.Semaphore(max_containers)
        self._latest: dict[Owner, asyncio.Task[None]] = {}

    def has(self, owner: Owner) -> bool:
        return owner in self._latest

    def begin(self, place: Place) -> None:
        owner = place.launch.owner
        self.present.append(place)
        self._latest[owner] = asyncio.create_task(self._live(place, self._latest.get(owner)))

    def pass_on(self, giver: Owner, taker: Owner) -> None:
        self._latest[taker] = self._latest.pop(giver)

    @asynccontextmanager
    async def gap(self, owner: Owner, patience: float) -> AsyncIterator[None]:
        """A time between two of the owner's containers."""
        predecessor, is_over = self._latest.get(owner), asyncio.Event()

        async def stand_in() -> None:
            if predecessor:
                await asyncio.wait([predecessor])
            await is_over.wait()
            self._end(owner)

        self._latest[owner] = asyncio.create_task(stand_in())
        try:
            if predecessor and (await asyncio.wait([predecessor], timeout=patience))[1]:
                message = f"The capability stayed busy for {patience:g} s, so nothing was done."
                raise CallError("overloaded", f"{message} You can stop it first.")
            yield
        finally:
            is_over.set()

    async def ended(self) -> None:
        await asyncio.gather(*self._latest.values())

    async def _live(self, place: Place, predecessor: asyncio.Task[None] | None) -> None:
        try:
            if predecessor:
                await asyncio.wait([predecessor])
            # Only now is it known how the predecessor ended.
            if refusal := self.backoff.refusal(place.launch):
                raise refusal
            async with self._room:
                if not place.drained.is_set():
                    await self._serve(place)
        except CallError as error:
            place.failure = error
        except RuntimeFault as fault:
            place.failure = CallError("container_failed", str(fault))
            if isinstance(fault, NotReady):
                self.backoff.note_failed_start(place.launch, str(fault))
        except Exception:
            log.exception("Starting or stopping %s broke", place.launch.capability.id)
            place.failure = CallError("internal_error", "The sidecar broke. See its log.")
        finally:
            self._retire(place)
            place.settled.set()
            place.gone.set()
            self.present.remove(place)
            self._end(place.launch.owner)

    async def _serve(self, place: Place) -> None:
        async with AsyncExitStack() as stack:
            worker = await stack.enter_async_context(self._lifecycle.running(place.launch))
            place.worker = worker
            if worker.launch.spare_id:
                await place.decided.wait()
                if not place.is_spare:
                    await stack.enter_async_context(self._lifecycle.adopted(worker, place.launch))
            place.settled.set()
            await place.drained.wait()
            if worker.crash:
                self.backoff.note_crash(place.launch, worker.crash)

    def _end(self, owner: Owner) -> None:
        if self._latest.get(owner) is asyncio.current_task():
            del self._latest[owner]

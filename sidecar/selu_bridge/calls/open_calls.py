"""Knows the calls that wait or run, and cancels those that have not been handed to a tool."""

import asyncio
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field

from selu_bridge.catalog.service import CatalogService
from selu_bridge.core.errors import CallError
from selu_bridge.core.shares import Person
from selu_bridge.runtimes.launch import Owner
from selu_bridge.state.keyring import Keyring

# A cancelled call ends at once, unless its container is running a hook or taking its files.
_ENDING_SECONDS = 2
# For this long after a call's arrival, the state folder is not looked at again.
FRESH_SECONDS = 0.05


@dataclass(eq=False, slots=True)
class OpenCall:
    """A call from its arrival until its outcome is stored."""

    call_id: str
    person: Person
    capability_id: str
    installation: str
    label: str | None
    # The digest of the token that it came with, if it came through the API.
    token: str | None
    arrived_at: float = field(default_factory=time.monotonic)
    task: asyncio.Task[None] | None = None
    # Stays false for a repeat that the journal answers by itself.
    has_own_outcome: bool = False
    is_waiting: bool = True
    cancellation: CallError | None = None
    # Set once its user is deleted. Nothing that it gives may then be stored.
    is_erased: bool = False
    _is_interruptible: bool = False

    @property
    def site(self) -> Owner:
        return Owner(self.person.tenant, self.person.site, self.installation)

    def cancel(self, cause: str) -> None:
        self.is_waiting, self.cancellation = False, CallError("cancelled", cause)
        if self.task and self._is_interruptible:
            self.task.cancel()

    @contextmanager
    def interruptible(self) -> Iterator[None]:
        """Lets a cancellation end the block at once. Outside it, one waits for `hand_over`."""
        if self.cancellation:
            raise self.cancellation
        self._is_interruptible = True
        try:
            yield
        except asyncio.CancelledError:
            if self.cancellation and self.task and self.task.uncancel() == 0:
                raise self.cancellation from None
            raise
        finally:
            self._is_interruptible = False


Matches = Callable[[OpenCall], bool]


class OpenCalls:
    """All of the sidecar's open calls, oldest first."""

    def __init__(self, catalog: CatalogService, keyring: Keyring) -> None:
        self._catalog = catalog
        self._keyring = keyring
        self._calls: dict[OpenCall, None] = {}

    def __iter__(self) -> Iterator[OpenCall]:
        return iter(self._calls)

    def add(self, call: OpenCall, task: asyncio.Task[None]) -> None:
        call.task, self._calls[call] = task, None
        task.add_done_callback(lambda _: self._calls.pop(call))

    def waiting(self, matches: Matches) -> list[OpenCall]:
        return [call for call in self._calls if call.is_waiting and matches(call)]

    def cancel(self, matches: Matches, cause: str) -> list[OpenCall]:
        """Once this returns, none of the matching calls that were waiting can start."""
        calls = self.waiting(matches)
        for call in calls:
            call.cancel(cause)
        return calls

    async def cancel_and_wait(self, matches: Matches, cause: str) -> list[str]:
        """Also waits for their outcomes, and returns their ids."""
        calls = self.cancel(matches, cause)
        if tasks := [call.task for call in calls if call.task]:
            await asyncio.wait(tasks, timeout=_ENDING_SECONDS)
        return [call.call_id for call in calls if call.has_own_outcome or call in self._calls]

    def cancel_revoked(self) -> None:
        """Cancels the waiting calls whose token or capability has gone."""
        if calls := self.waiting(lambda _: True):
            self._keyring.refresh()
        for call in calls:
            self._cancel_if_revoked(call)

    async def hand_over(self, call: OpenCall) -> None:
        """The last step before the tool. Raises if the call may no longer start."""
        if time.monotonic() - call.arrived_at >= FRESH_SECONDS:
            await self._catalog.refresh(call.person.tenant)
            self._keyring.refresh()
        if cancellation := self.end_wait(call):
            raise cancellation

    def end_wait(self, call: OpenCall) -> CallError | None:
        """Takes the call out of the queue. Returns why it was cancelled, if it was."""
        if call.is_waiting:
            self._cancel_if_revoked(call)
        call.is_waiting = False
        return call.cancellation

    def _cancel_if_revoked(self, call: OpenCall) -> None:
        served = self._catalog.registry.running(*call.person[:2], call.capability_id)
        if served is None or served.installation != call.installation:
            call.cancel(f"{call.capability_id} was removed while the call waited.")
        elif self._catalog.registry.withdrawn(call.site):
            call.cancel(
                f"That version of {call.capability_id} was withdrawn while the call waited."
            )
        elif call.token and not self._keyring.is_valid(call.token):
            call.cancel("The site's token was revoked while the call waited.")

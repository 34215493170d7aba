"""Runs each call id at most once, and remembers how it ended."""

import asyncio
import contextlib
import logging
from collections import Counter, OrderedDict
from collections.abc import Awaitable, Callable
from dataclasses import dataclass, field

from selu_bridge.calls.archive import Archive, Key
from selu_bridge.calls.outcome import Outcome
from selu_bridge.calls.shared_archive import SharedArchive
from selu_bridge.errors import CallError
from selu_bridge.limits import MIB

log = logging.getLogger(__name__)

KEEP_CALLS = 5000
KEEP_BYTES = 16 * MIB
# Even when too many are waiting, a call gets this long before it turns into a job.
GRACE_SECONDS = 2

_INTERRUPTED = Outcome.failure(
    CallError("interrupted", "The sidecar stopped while this call was under way.", "maybe")
)


@dataclass(slots=True)
class _Entry:
    fingerprint: bytes
    outcome: Outcome | None = None
    ended: asyncio.Event = field(default_factory=asyncio.Event)
    # Someone was told that it is pending, and will come back for its answer.
    is_job: bool = False


class Journal:
    """Recent answers are in memory. Only a job's goes to disk; of a write, only how it ended."""

    def __init__(self, archive: Archive | SharedArchive, max_waiting: int) -> None:
        self._archive = archive
        self._max_waiting = max_waiting
        self._running: dict[Key, _Entry] = {}
        self._recent: OrderedDict[Key, tuple[bytes, Outcome]] = OrderedDict()
        self._bytes = 0
        self._tasks: set[asyncio.Task[None]] = set()
        self._waiting: Counter[tuple[str, str]] = Counter()

    def knows(self, key: Key, fingerprint: bytes) -> bool:
        """False for a new id, and for one whose call is known not to have run."""
        if entry := self._running.get(key):
            _check_same(key, entry.fingerprint, fingerprint)
        elif (ended := self._recent.get(key)) and ended[1].ran != "no":
            _check_same(key, ended[0], fingerprint)
        else:
            return False
        return True

    def remembers(self, key: Key) -> bool:
        return key in self._running or key in self._recent

    def begin(
        self, key: Key, fingerprint: bytes, work: Callable[[], Awaitable[Outcome]], writes: bool
    ) -> None:
        """A task of its own, so that a client who hangs up cancels nothing half-way."""
        if not self.knows(key, fingerprint):
            self._forget(key)
            entry = self._running[key] = _Entry(fingerprint)
            task = asyncio.create_task(self._run(key, entry, work, writes))
            self._tasks.add(task)
            task.add_done_callback(self._tasks.discard)

    async def outcome(self, key: Key, site: str, wait_seconds: float | None) -> Outcome:
        entry = self._running.get(key)
        if entry is None:
            if ended := self._recent.get(key) or await self._archive.read(key):
                return ended[1]
            raise CallError("unknown_call", f"The sidecar knows no call {key[1]}.", "maybe")
        if wait_seconds is None:
            await entry.ended.wait()
        elif wait_seconds > 0:
            await self._wait(entry, (key[0], site), wait_seconds)
        entry.is_job = entry.is_job or entry.outcome is None
        return entry.outcome or Outcome.pending(key[1])

    async def drain(self, seconds: float) -> None:
        with contextlib.suppress(TimeoutError):
            async with asyncio.timeout(seconds):
                while self._tasks:
                    await asyncio.wait(self._tasks)

    async def _wait(self, entry: _Entry, site: tuple[str, str], seconds: float) -> None:
        """Each waiter is one of the site's PHP workers, so only a few may wait for long."""
        if await _has_ended(entry, min(seconds, GRACE_SECONDS)):
            return
        if seconds > GRACE_SECONDS and self._waiting[site] < self._max_waiting:
            self._waiting[site] += 1
            try:
                await _has_ended(entry, seconds - GRACE_SECONDS)
            finally:
                self._waiting[site] -= 1

    async def _run(
        self, key: Key, entry: _Entry, work: Callable[[], Awaitable[Outcome]], writes: bool
    ) -> None:
        try:
            earlier = await self._claim(key, entry.fingerprint) if writes else None
        except CallError as error:
            self._finish(key, entry, Outcome.failure(error))
            return
        if earlier:
            self._finish(key, entry, earlier)
            # The archive has the last word on that call, and another replica may yet change it.
            self._forget(key)
            return
        try:
            outcome = await work()
        except asyncio.CancelledError:
            if (task := asyncio.current_task()) and task.cancelling():
                raise
            # gRPC reports a fault in reading a request as a cancellation.
            log.exception("Call %s broke", key[1])
            outcome = Outcome.broken()
        if entry.is_job:
            await self._keep(key, entry, outcome)
            self._finish(key, entry, outcome)
        else:
            self._finish(key, entry, outcome)
            if writes:
                await self._keep(key, entry, outcome.without_content())

    async def _claim(self, key: Key, fingerprint: bytes) -> Outcome | None:
        """How it ended before, if it ran. If not, notes what is true should we die from now on."""
        if archived := await self._archive.write_unless_run(key, fingerprint, _INTERRUPTED):
            return archived[1] if archived[0] == fingerprint else Outcome.failure(_reused(key))
        return None

    async def _keep(self, key: Key, entry: _Entry, outcome: Outcome) -> None:
        try:
            await self._archive.write(key, entry.fingerprint, outcome)
        except CallError as error:
            log.warning("%s", error)

    def _finish(self, key: Key, entry: _Entry, outcome: Outcome) -> None:
        entry.outcome = outcome
        entry.ended.set()
        del self._running[key]
        self._recent[key] = (entry.fingerprint, outcome)
        self._bytes += len(outcome.body)
        while len(self._recent) > KEEP_CALLS or self._bytes > KEEP_BYTES:
            self._forget(next(iter(self._recent)))

    def _forget(self, key: Key) -> None:
        if ended := self._recent.pop(key, None):
            self._bytes -= len(ended[1].body)


def _check_same(key: Key, earlier: bytes, fingerprint: bytes) -> None:
    if earlier != fingerprint:
        raise _reused(key)


def _reused(key: Key) -> CallError:
    return CallError("call_id_reused", f"The call id {key[1]} belongs to another call.")


async def _has_ended(entry: _Entry, seconds: float) -> bool:
    try:
        async with asyncio.timeout(seconds):
            return await entry.ended.wait()
    except TimeoutError:
        return False

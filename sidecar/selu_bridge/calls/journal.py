"""Runs each call id at most once, and remembers how it ended."""

import asyncio
import contextlib
import logging
from collections import Counter, OrderedDict
from collections.abc import Awaitable, Callable
from dataclasses import dataclass, field

from selu_bridge.calls.journal_store import JournalStore, Key, Record
from selu_bridge.calls.outcome import Outcome
from selu_bridge.core.errors import CallError
from selu_bridge.core.limits import MIB

log = logging.getLogger(__name__)

KEEP_CALLS = 5000
KEEP_BYTES = 16 * MIB
# Every request may wait this long for its call, however many of its site's are waiting.
GRACE_SECONDS = 2

_INTERRUPTED = Outcome.failure(
    CallError("interrupted", "The sidecar stopped while this call was under way.", "maybe")
)

Work = Callable[[], Awaitable[Outcome]]


@dataclass(slots=True)
class _RunningCall:
    fingerprint: bytes
    outcome: Outcome | None = None
    ended: asyncio.Event = field(default_factory=asyncio.Event)
    # A job is a call whose client was told "pending", and will ask for its answer later.
    is_job: bool = False


class Journal:
    """Keeps recent answers in memory. On disk go a job's answer, and how a write ended."""

    def __init__(self, store: JournalStore, max_waiting: int) -> None:
        self._store = store
        self._max_waiting = max_waiting
        self._running: dict[Key, _RunningCall] = {}
        self._recent: OrderedDict[Key, Record] = OrderedDict()
        self._recent_bytes = 0
        self._tasks: set[asyncio.Task[None]] = set()
        self._waiting: Counter[tuple[str, str]] = Counter()

    def knows(self, key: Key, fingerprint: bytes) -> bool:
        """Whether this call runs or may have run. Raises if its id belongs to another call."""
        if call := self._running.get(key):
            _require_same_call(key, call.fingerprint, fingerprint)
        elif (record := self._recent.get(key)) and record.may_have_run:
            _require_same_call(key, record.fingerprint, fingerprint)
        else:
            return False
        return True

    def has_in_memory(self, key: Key) -> bool:
        return key in self._running or key in self._recent

    def begin(self, key: Key, fingerprint: bytes, work: Work, writes: bool) -> None:
        """Starts a new call in a task of its own, which a client's disconnect cannot cancel."""
        if not self.knows(key, fingerprint):
            self._forget(key)
            call = self._running[key] = _RunningCall(fingerprint)
            task = asyncio.create_task(self._run(key, call, work, writes))
            self._tasks.add(task)
            task.add_done_callback(self._tasks.discard)

    async def outcome(self, key: Key, site: str = "", wait_seconds: float | None = 0) -> Outcome:
        """How the call ended, or "pending" if it outlasts the wait. None waits without limit."""
        call = self._running.get(key)
        if call is None:
            if record := self._recent.get(key) or await self._store.read(key):
                return record.outcome
            raise CallError("unknown_call", f"The sidecar knows no call {key[1]}.", "maybe")
        if wait_seconds is None:
            await call.ended.wait()
        elif wait_seconds > 0:
            await self._wait(call, (key[0], site), wait_seconds)
        call.is_job = call.is_job or call.outcome is None
        return call.outcome or Outcome.pending(key[1])

    async def drain(self, seconds: float) -> None:
        """Waits until no call runs, for at most this long."""
        with contextlib.suppress(TimeoutError):
            async with asyncio.timeout(seconds):
                while self._tasks:
                    await asyncio.wait(self._tasks)

    async def _wait(self, call: _RunningCall, site: tuple[str, str], seconds: float) -> None:
        # Each waiting request occupies one of the site's PHP workers, so only a few may wait long.
        if await _ends_within(call, min(seconds, GRACE_SECONDS)):
            return
        if seconds > GRACE_SECONDS and self._waiting[site] < self._max_waiting:
            self._waiting[site] += 1
            try:
                await _ends_within(call, seconds - GRACE_SECONDS)
            finally:
                self._waiting[site] -= 1

    async def _run(self, key: Key, call: _RunningCall, work: Work, writes: bool) -> None:
        # A write is stored as interrupted first, which is the truth if the sidecar dies in it.
        claim, earlier = Record(call.fingerprint, _INTERRUPTED), None
        try:
            if writes and (earlier := await self._store.write_unless_run(key, claim)):
                _require_same_call(key, earlier.fingerprint, call.fingerprint)
            known = earlier.outcome if earlier else None
        except CallError as error:
            known = Outcome.failure(error)
        if known:
            self._finish(key, call, known)
        else:
            await self._run_claimed(key, call, work, writes)
        if earlier:
            # Not kept in memory, because another replica may still change the stored outcome.
            self._forget(key)

    async def _run_claimed(self, key: Key, call: _RunningCall, work: Work, writes: bool) -> None:
        try:
            outcome = await work()
        except asyncio.CancelledError:
            if (task := asyncio.current_task()) and task.cancelling():
                raise
            # Nobody cancelled this task: gRPC raises this for a fault in a request's stream.
            log.exception("Call %s broke", key[1])
            outcome = Outcome.broken()
        # A write that did not run may be sent again at once, and must not then find its claim.
        if call.is_job or (writes and outcome.ran == "no"):
            await self._save(key, call, outcome)
            self._finish(key, call, outcome)
        else:
            self._finish(key, call, outcome)
            if writes:
                await self._save(key, call, outcome)

    async def _save(self, key: Key, call: _RunningCall, outcome: Outcome) -> None:
        stored = outcome if call.is_job else outcome.without_content()
        try:
            await self._store.write(key, Record(call.fingerprint, stored))
        except CallError as error:
            log.warning("%s", error)

    def _finish(self, key: Key, call: _RunningCall, outcome: Outcome) -> None:
        call.outcome = outcome
        call.ended.set()
        del self._running[key]
        self._recent[key] = Record(call.fingerprint, outcome)
        self._recent_bytes += len(outcome.body)
        while len(self._recent) > KEEP_CALLS or self._recent_bytes > KEEP_BYTES:
            self._forget(next(iter(self._recent)))

    def _forget(self, key: Key) -> None:
        if record := self._recent.pop(key, None):
            self._recent_bytes -= len(record.outcome.body)


def _require_same_call(key: Key, earlier: bytes, fingerprint: bytes) -> None:
    if earlier != fingerprint:
        raise CallError("call_id_reused", f"The call id {key[1]} belongs to another call.")


async def _ends_within(call: _RunningCall, seconds: float) -> bool:
    try:
        async with asyncio.timeout(seconds):
            return await call.ended.wait()
    except TimeoutError:
        return False

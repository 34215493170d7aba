"""Runs each call id at most once, and remembers how it ended."""

import asyncio
import contextlib
import logging
from collections import Counter
from collections.abc import Awaitable, Callable
from dataclasses import dataclass, field

from selu_bridge.calls.journal_store import JournalStore, Key, Record
from selu_bridge.calls.outcome import Outcome
from selu_bridge.calls.recent_answers import RecentAnswers
from selu_bridge.core.errors import CallError
from selu_bridge.core.shares import Person

log = logging.getLogger(__name__)

# Every request may wait this long for its call, however many of its site's are waiting.
GRACE_SECONDS = 2

_INTERRUPTED = Outcome.failure(
    CallError("interrupted", "The sidecar stopped while this call was under way.", "maybe")
)

Work = Callable[[], Awaitable[Outcome]]


@dataclass(slots=True)
class _RunningCall:
    fingerprint: bytes
    person: Person
    outcome: Outcome | None = None
    # Set when it has ended, or has gone into the background.
    may_answer: asyncio.Event = field(default_factory=asyncio.Event)
    # A job is a call whose client was told "pending", and will ask for its answer later.
    is_job: bool = False
    is_erased: bool = False


class Journal:
    """Keeps recent answers in memory. On disk go a job's answer, and how a write ended."""

    def __init__(self, store: JournalStore, max_waiting: int) -> None:
        self._store = store
        self._max_waiting = max_waiting
        self._running: dict[Key, _RunningCall] = {}
        self._recent = RecentAnswers()
        # How writes ended whose outcome could not be stored. On disk they are still interrupted.
        self._unsaved: dict[Key, Record] = {}
        self._saving_again = asyncio.Lock()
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
        return key in self._running or self._recent.get(key) is not None

    def begin(
        self, key: Key, fingerprint: bytes, person: Person, work: Work, writes: bool
    ) -> asyncio.Task[None] | None:
        """Starts a new call in a task of its own, which a client's disconnect cannot cancel."""
        if self.knows(key, fingerprint):
            return None
        self._recent.forget(key)
        call = self._running[key] = _RunningCall(fingerprint, person)
        task = asyncio.create_task(self._run(key, call, work, writes))
        self._tasks.add(task)
        task.add_done_callback(self._tasks.discard)
        return task

    def send_to_background(self, key: Key) -> None:
        """Answers "pending" to whoever waits for the call."""
        self._running[key].is_job = True
        self._running[key].may_answer.set()

    async def erase(self, person: Person) -> None:
        """Removes a user's answers, also those still to come. Their writes' ids stay known."""
        for call in self._running.values():
            call.is_erased = call.is_erased or call.person == person
        self._recent.erase(person)
        await self._store.erase(person.key)

    async def save_again(self) -> None:
        """Stores the outcomes that could not be stored before, as far as that works now."""
        with contextlib.suppress(CallError):
            for key in list(self._unsaved):
                await self._save_again(key)

    async def outcome(self, key: Key, site: str = "", wait_seconds: float | None = 0) -> Outcome:
        """How the call ended, or "pending" if it outlasts the wait. None waits without limit."""
        call = self._running.get(key)
        if call is None:
            if record := self._recent.get(key) or await self._store.read(key):
                return record.outcome
            raise CallError("unknown_call", f"The sidecar knows no call {key[1]}.", "maybe")
        if wait_seconds is None:
            await call.may_answer.wait()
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
            if key in self._unsaved:
                await self._save_again(key)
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
            self._recent.forget(key)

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
            await self._save(key, call, outcome, writes)
            self._finish(key, call, outcome)
        else:
            self._finish(key, call, outcome)
            if writes:
                await self._save(key, call, outcome, writes)

    async def _save(self, key: Key, call: _RunningCall, outcome: Outcome, writes: bool) -> None:
        ending = Record(call.fingerprint, outcome.erased())
        try:
            if call.is_job and not call.is_erased:
                await self._store.write(key, Record(call.fingerprint, outcome, call.person.key))
            # Asked again, since the user may have been deleted meanwhile.
            if not call.is_job or call.is_erased:
                await self._store.write(key, ending)
        except CallError as error:
            log.warning("%s", error)
            if writes:
                self._unsaved[key] = ending

    async def _save_again(self, key: Key) -> None:
        async with self._saving_again:
            if key in self._unsaved:
                await self._store.write(key, self._unsaved[key])
                del self._unsaved[key]

    def _finish(self, key: Key, call: _RunningCall, outcome: Outcome) -> None:
        call.outcome = outcome
        call.may_answer.set()
        del self._running[key]
        kept = outcome.erased() if call.is_erased else outcome
        self._recent.add(key, call.person, Record(call.fingerprint, kept))


def _require_same_call(key: Key, earlier: bytes, fingerprint: bytes) -> None:
    if earlier != fingerprint:
        raise CallError("call_id_reused", f"The call id {key[1]} belongs to another call.")


async def _ends_within(call: _RunningCall, seconds: float) -> bool:
    try:
        async with asyncio.timeout(seconds):
            return await call.may_answer.wait()
    except TimeoutError:
        return False

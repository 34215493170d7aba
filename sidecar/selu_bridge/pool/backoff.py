"""Delays the starts of a container that keeps failing, since each start is costly."""

import math
import time
from collections.abc import Callable

from selu_bridge.core.errors import CallError
from selu_bridge.runtimes.launch import Launch, Owner

FAILURES_WITHOUT_PAUSE = 2
# Short, so that calls work again within ten seconds after the cause is gone.
LONGEST_PAUSE_SECONDS = 5
FORGET_SECONDS = 60


class Backoff:
    """Counts each owner's recent failures. The pause doubles with each further one."""

    def __init__(self) -> None:
        # The number of failures, and the time and cause of the last one.
        self._failures: dict[Owner, tuple[int, float, str]] = {}

    def record_crash(self, launch: Launch, cause: str) -> None:
        self._record(launch.owner, cause)

    def record_failed_start(self, launch: Launch, cause: str) -> None:
        """Counts for the whole site, unless something of this owner's may be the cause."""
        self._record(launch.owner if launch.is_personal else launch.owner.whole_site, cause)

    def refusal(self, launch: Launch) -> CallError | None:
        """The error to refuse a call with during a pause, or None if it may start."""
        for owner in (launch.owner, launch.owner.whole_site):
            count, last, cause = self._failures.get(owner, (0, 0.0, ""))
            if count > FAILURES_WITHOUT_PAUSE:
                pause = min(2 ** (count - FAILURES_WITHOUT_PAUSE - 1), LONGEST_PAUSE_SECONDS)
                if (wait := math.ceil(last + pause - time.monotonic())) > 0:
                    message = f"{launch.capability.id} has failed {count} times lately. {cause}"
                    return CallError("container_failed", message, retry_after=wait)
        return None

    def reset(self, matches: Callable[[Owner], bool]) -> None:
        """Forgets failures after a stop or an update, which may have removed their cause."""
        self._failures = {o: f for o, f in self._failures.items() if not matches(o)}

    def _record(self, owner: Owner, cause: str) -> None:
        now = time.monotonic()
        self._failures = {o: f for o, f in self._failures.items() if now - f[1] < FORGET_SECONDS}
        self._failures[owner] = (self._failures.get(owner, (0,))[0] + 1, now, cause)

"""Holds back the starts of a container that keeps failing, as each one costs the engine much."""

import math
import time
from collections.abc import Callable

from selu_bridge.errors import CallError
from selu_bridge.runtimes.launch import Launch, Owner

FREE_FAILURES = 2
# Short, so that service is back within ten seconds of a cause's end.
LONGEST_PAUSE_SECONDS = 5
FORGET_SECONDS = 60


class Backoff:
    def __init__(self) -> None:
        # How many, the time of the last and its cause.
        self._failures: dict[Owner, tuple[int, float, str]] = {}

    def note_crash(self, launch: Launch, cause: str) -> None:
        self._note(launch.owner, cause)

    def note_failed_start(self, launch: Launch, cause: str) -> None:
        """It would fail for each of the site's users, unless it mounts something of one user's."""
        self._note(launch.owner if launch.volumes else launch.owner.whole_site, cause)

    def refusal(self, launch: Launch) -> CallError | None:
        for owner in (launch.owner, launch.owner.whole_site):
            count, last, cause = self._failures.get(owner, (0, 0.0, ""))
            if count > FREE_FAILURES:
                pause = min(2 ** (count - FREE_FAILURES - 1), LONGEST_PAUSE_SECONDS)
                if (wait := math.ceil(last + pause - time.monotonic())) > 0:
                    message = f"{launch.capability.id} has failed {count} times lately. {cause}"
                    return CallError("container_failed", message, retry_after=wait)
        return None

    def forgive(self, is_wanted: Callable[[Owner], bool]) -> None:
        """After an administrator's act or an update, which may have removed the cause."""
        self._failures = {o: f for o, f in self._failures.items() if not is_wanted(o)}

    def _note(self, owner: Owner, cause: str) -> None:
        now = time.monotonic()
        self._failures = {o: f for o, f in self._failures.items() if now - f[1] < FORGET_SECONDS}
        self._failures[owner] = (self._failures.get(owner, (0,))[0] + 1, now, cause)

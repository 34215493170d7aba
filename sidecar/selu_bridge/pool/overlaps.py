"""Notes which calls share a container at the same time, since their output is then mixed."""

import time
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field

# A line can reach the log this long after the answer that followed it.
LOG_DELAY_SECONDS = 0.05


@dataclass(eq=False, slots=True)
class Span:
    """One call's time in a container."""

    user: str
    began: float
    # The users of the other calls whose lines may fall into it.
    others: set[str] = field(default_factory=set)


class Overlaps:
    """The spans of one container."""

    def __init__(self) -> None:
        self._open: set[Span] = set()
        # When each user's last call ended.
        self._ended: dict[str, float] = {}

    @contextmanager
    def span(self, user: str) -> Iterator[Span]:
        span = Span(user, time.time())
        recent = span.began - LOG_DELAY_SECONDS
        self._ended = {name: at for name, at in self._ended.items() if at > recent}
        span.others.update(self._ended.keys() - {user})
        for other in self._open:
            other.others.add(user)
            span.others.add(other.user)
        self._open.add(span)
        try:
            yield span
        finally:
            self._open.remove(span)
            self._ended[user] = time.time()

"""Remembers which credentials a container was given, so that they can be masked."""

import asyncio
from collections.abc import Iterable

from selu_bridge.core.masking import Mask

KEEP_USERS = 500
KEEP_EARLIER_VALUES = 8


class ContainerSecrets:
    """The secrets of one container, within a bound on their number."""

    def __init__(self, at_start: Iterable[str], is_shared: bool) -> None:
        self._at_start = list(at_start)
        self._is_shared = is_shared
        # The most recent user is last. In each list, the most recent values are first.
        self._by_user: dict[str, list[str]] = {}
        # Once true, the container's log cannot be masked reliably and is not shown.
        self.may_hold_unknown_secrets = False

    def add(self, user: str, credentials: Iterable[str]) -> Mask:
        """Records a call's credentials, and returns the mask for its answer.

        It omits other users' values, or one who chose a common word would garble every answer.
        """
        own = list(credentials)
        earlier = [value for value in self._by_user.pop(user, []) if value not in own]
        known = self._by_user[user] = own + earlier[:KEEP_EARLIER_VALUES]
        forgotten = earlier[KEEP_EARLIER_VALUES:]
        if len(self._by_user) > KEEP_USERS:
            forgotten += self._by_user.pop(next(iter(self._by_user)))
        if forgotten and not set(forgotten) <= set(self._values()):
            self.may_hold_unknown_secrets = True
        return Mask(self._at_start + (own if self._is_shared else known))

    async def for_log(self, text: str) -> str:
        """Masks every user's values."""
        values = self._values()
        return await asyncio.to_thread(lambda: Mask(values).text(text))

    def _values(self) -> list[str]:
        return self._at_start + [value for known in self._by_user.values() for value in known]

"""Keeps the latest answers in memory, for a client that asks again."""

import time
from collections import Counter, OrderedDict
from typing import NamedTuple

from selu_bridge.calls.journal_store import Key, Record
from selu_bridge.core.limits import MIB
from selu_bridge.core.shares import Person, count

KEEP_CALLS = 5000
KEEP_BYTES = 16 * MIB
# An answer that is older than this goes first, whoever it belongs to.
FRESH_SECONDS = 900


class _Entry(NamedTuple):
    record: Record
    person: Person
    added_at: float
    # Its part of both limits.
    weight: int


class RecentAnswers:
    """When it is full, the tenant and the user who hold the most lose their oldest answer."""

    def __init__(self) -> None:
        self._entries: OrderedDict[Key, _Entry] = OrderedDict()
        self._bytes = 0
        self._keys: dict[Person, OrderedDict[Key, None]] = {}
        self._tenant_weights: Counter[str] = Counter()
        self._person_weights: dict[str, Counter[Person]] = {}

    def get(self, key: Key) -> Record | None:
        entry = self._entries.get(key)
        return entry.record if entry else None

    def add(self, key: Key, person: Person, record: Record) -> None:
        """Makes room first, so that the newest answer is always kept."""
        self.forget(key)
        size = len(record.outcome.body)
        while self._entries and (
            len(self._entries) >= KEEP_CALLS or self._bytes + size > KEEP_BYTES
        ):
            self.forget(self._next_to_go())
        entry = _Entry(record, person, time.monotonic(), size + KEEP_BYTES // KEEP_CALLS)
        self._entries[key] = entry
        self._keys.setdefault(person, OrderedDict())[key] = None
        self._count(entry, 1)

    def forget(self, key: Key) -> None:
        if entry := self._entries.pop(key, None):
            self._count(entry, -1)
            del self._keys[entry.person][key]
            if not self._keys[entry.person]:
                del self._keys[entry.person]

    def erase(self, person: Person) -> None:
        """Keeps only how each of the user's calls ended."""
        for key in list(self._keys.get(person, ())):
            if record := self.get(key):
                self.add(key, person, Record(record.fingerprint, record.outcome.erased()))

    def _next_to_go(self) -> Key:
        key, oldest = next(iter(self._entries.items()))
        if oldest.added_at < time.monotonic() - FRESH_SECONDS:
            return key
        people = self._person_weights[
            max(self._tenant_weights, key=self._tenant_weights.__getitem__)
        ]
        return next(iter(self._keys[max(people, key=people.__getitem__)]))

    def _count(self, entry: _Entry, sign: int) -> None:
        tenant = entry.person.tenant
        self._bytes += sign * len(entry.record.outcome.body)
        count(self._tenant_weights, tenant, sign * entry.weight)
        if tenant not in self._person_weights:
            self._person_weights[tenant] = Counter()
        count(self._person_weights[tenant], entry.person, sign * entry.weight)

"""Divides limited resources among tenants and users, so that none of them can starve another."""

import asyncio
from collections import Counter
from collections.abc import Callable, Hashable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from typing import NamedTuple, TypeVar

from selu_bridge.core.errors import CallError
from selu_bridge.core.jsontext import digest
from selu_bridge.core.limits import Limits, variable

# Everyone leaves one part in this many for those who come later.
_PARTS = 16

K = TypeVar("K", bound=Hashable)


class Person(NamedTuple):
    """One user of one site, with all of their logins."""

    tenant: str
    site: str
    user: str

    @property
    def key(self) -> str:
        # Stored files are found by this, so the way it is derived must never change.
        return digest(*self)[:32]


def room(held: int, free: int) -> int:
    """How much more may be taken by someone who holds `held`.

    Of what the others have not taken, a sixteenth stays free, and at least one. The very last
    one goes only to someone who has none.
    """
    available = held + free
    return min(free, max(available - max(available // _PARTS, 1), 1) - held)


def count(counter: Counter[K], key: K, amount: int) -> None:
    """Changes a count, and drops its key at zero."""
    if total := counter.pop(key, 0) + amount:
        counter[key] = total


class QueueLimit:
    """Bounds a tenant's calls that wait for one capability, with a share for each user."""

    def __init__(self, limits: Limits) -> None:
        self._size = limits.max_queue
        self._of_tenant: Counter[tuple[str, str]] = Counter()
        self._of_person: Counter[tuple[Person, str]] = Counter()

    def require_room(self, person: Person, capability_id: str) -> None:
        waiting = self._of_tenant[person.tenant, capability_id]
        own = self._of_person[person, capability_id]
        if room(own, self._size - waiting) <= 0:
            whose = f", {own} of them yours" if own else ""
            raise CallError(
                "overloaded",
                f"{waiting} calls are already waiting for {capability_id}{whose} "
                f"({variable('max_queue')}).",
            )

    @contextmanager
    def waiting(self, person: Person, capability_id: str) -> Iterator[None]:
        self.require_room(person, capability_id)
        self._count(person, capability_id, 1)
        try:
            yield
        finally:
            self._count(person, capability_id, -1)

    def _count(self, person: Person, capability_id: str, amount: int) -> None:
        count(self._of_tenant, (person.tenant, capability_id), amount)
        count(self._of_person, (person, capability_id), amount)


@dataclass(slots=True)
class _Place:
    holder: Person
    uses: int = 1


class Turns:
    """A semaphore whose next free place goes to the tenant, and the user, who holds the fewest.

    Among equals it goes round. Takers with the same key use one place together, which counts
    for the first of them.
    """

    def __init__(
        self, size: int, *, keeps_room: bool = False, has_tenants: Callable[[], bool] = bool
    ) -> None:
        """With `keeps_room`, each user gets only their `room`, as does each of several tenants."""
        self._size = size
        self._keeps_room = keeps_room
        self._has_tenants = has_tenants
        self._places: dict[Hashable, _Place] = {}
        self._of_tenant: Counter[str] = Counter()
        self._of_person: Counter[Person] = Counter()
        # The key that each waiter wants. At each level, the one whose turn is next comes first.
        self._waiting: dict[str, dict[Person, dict[asyncio.Future[None], Hashable]]] = {}
        self._waiting_for: dict[Hashable, dict[asyncio.Future[None], Person]] = {}

    @property
    def is_full(self) -> bool:
        return len(self._places) >= self._size

    def take_if_free(self, person: Person, key: Hashable) -> bool:
        """This passes nobody, because whoever may have a free place never waits."""
        if place := self._places.get(key):
            place.uses += 1
        elif self._has_room(person):
            self._give(person, key)
        else:
            return False
        return True

    async def take(self, person: Person, key: Hashable) -> None:
        if self.take_if_free(person, key):
            return
        waiter: asyncio.Future[None] = asyncio.get_running_loop().create_future()
        self._waiting.setdefault(person.tenant, {}).setdefault(person, {})[waiter] = key
        self._waiting_for.setdefault(key, {})[waiter] = person
        try:
            await waiter
        except asyncio.CancelledError:
            if waiter in self._waiting_for.get(key, ()):
                self._remove(waiter, person, key)
            else:
                self.release(key)
            raise

    def release(self, key: Hashable) -> None:
        place = self._places[key]
        place.uses -= 1
        if place.uses:
            return
        del self._places[key]
        self._count(place.holder, -1)
        self._move_to_end(place.holder)
        while self._waiting and not self.is_full and (person := self._next()):
            self._give(person, next(iter(self._waiting[person.tenant][person].values())), uses=0)

    def _has_room(self, person: Person) -> bool:
        free = self._size - len(self._places)
        if self._keeps_room:
            if self._has_tenants():
                free = room(self._of_tenant[person.tenant], free)
            free = room(self._of_person[person], free)
        return free > 0

    def _next(self) -> Person | None:
        for tenant in sorted(self._waiting, key=self._of_tenant.__getitem__):
            person = min(self._waiting[tenant], key=self._of_person.__getitem__)
            if self._has_room(person):
                return person
        return None

    def _give(self, person: Person, key: Hashable, uses: int = 1) -> None:
        """Opens a place, and lets in everyone who waits for its key."""
        waiters = list(self._waiting_for.get(key, {}).items())
        self._places[key] = _Place(person, uses + len(waiters))
        self._count(person, 1)
        for waiter, other in waiters:
            self._remove(waiter, other, key)
            # One that was just cancelled releases the place when its task resumes.
            if not waiter.done():
                waiter.set_result(None)

    def _count(self, person: Person, amount: int) -> None:
        count(self._of_tenant, person.tenant, amount)
        count(self._of_person, person, amount)

    def _move_to_end(self, person: Person) -> None:
        if people := self._waiting.pop(person.tenant, None):
            self._waiting[person.tenant] = people
            if person in people:
                people[person] = people.pop(person)

    def _remove(self, waiter: asyncio.Future[None], person: Person, key: Hashable) -> None:
        people = self._waiting[person.tenant]
        del people[person][waiter], self._waiting_for[key][waiter]
        if not self._waiting_for[key]:
            del self._waiting_for[key]
        if not people[person]:
            del people[person]
        if not people:
            del self._waiting[person.tenant]

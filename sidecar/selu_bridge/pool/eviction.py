"""Chooses which idle containers stop when others need their place."""

from collections import Counter
from collections.abc import Collection, Hashable, Iterable

from selu_bridge.pool.slot import Slot


def idle_in_order(slots: Collection[Slot], max_containers: int) -> list[Slot]:
    """Spares go first, and then those of a tenant or a user who has more than an equal part.

    Otherwise environments go last, and the longest idle first.
    """
    owners = [slot.launch.owner for slot in slots]
    tenants = _over_their_part((owner.tenant for owner in owners), max_containers)
    people = _over_their_part(filter(None, (owner.person for owner in owners)), max_containers)

    def order(slot: Slot) -> tuple[bool, bool, bool, bool, float]:
        owner = slot.launch.owner
        return (
            not slot.is_spare,
            owner.tenant not in tenants,
            owner.person not in people,
            slot.launch.capability.manifest.kind == "environment",
            slot.idle_since,
        )

    return sorted((slot for slot in slots if slot.calls == 0), key=order)


def _over_their_part(holders: Iterable[Hashable], size: int) -> set[Hashable]:
    held = Counter(holders)
    return {holder for holder, number in held.items() if number > max(size / len(held), 1)}

"""The interface of the journal's storage, which keeps writing calls and jobs across a restart."""

from typing import NamedTuple, Protocol

from selu_bridge.calls.outcome import Outcome
from selu_bridge.core.errors import CallError

KEEP_SECONDS = 24 * 3600

# A tenant and a call id.
Key = tuple[str, str]


class Record(NamedTuple):
    """A call's outcome, with the hash of its request that tells a retry from a reused id."""

    fingerprint: bytes
    outcome: Outcome
    # The key of its user, if it holds their answer. It is only written, for `erase` to find.
    owner: str | None = None

    @property
    def may_have_run(self) -> bool:
        return self.outcome.ran != "no"


class JournalStore(Protocol):
    """Keeps records on disk. Its methods raise only `store_failed`."""

    async def read(self, key: Key) -> Record | None: ...

    async def write(self, key: Key, record: Record) -> None: ...

    async def write_unless_run(self, key: Key, record: Record) -> Record | None:
        """In one atomic step: returns an earlier record that may have run, or else writes this."""

    async def erase(self, owner: str) -> None:
        """Keeps of that user's records only how their calls ended."""

    async def delete_expired(self) -> None: ...

    async def close(self) -> None: ...


def store_failed(error: Exception, is_full: bool = False) -> CallError:
    if is_full:
        return CallError("storage_full", "The sidecar's disk is full, so it cannot record a call.")
    return CallError("internal_error", f"The sidecar cannot keep its record: {error}.")

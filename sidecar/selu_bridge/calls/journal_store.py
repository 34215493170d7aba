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

    @property
    def may_have_run(self) -> bool:
        return self.outcome.ran != "no"


class JournalStore(Protocol):
    """Keeps records on disk. Its methods raise only `store_failed`."""

    async def read(self, key: Key) -> Record | None: ...

    async def write(self, key: Key, record: Record) -> None: ...

    async def write_unless_run(self, key: Key, record: Record) -> Record | None:
        """In one atomic step: returns an earlier record that may have run, or else writes this."""

    async def delete_expired(self) -> None: ...

    async def close(self) -> None: ...


def store_failed(error: Exception) -> CallError:
    return CallError("internal_error", f"The sidecar cannot keep its record: {error}.")

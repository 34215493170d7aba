"""Removes what the sidecar keeps of a user whom their site has deleted."""

import asyncio
from dataclasses import dataclass

from selu_bridge.calls.journal import Journal
from selu_bridge.calls.open_calls import OpenCalls
from selu_bridge.catalog.registry import Registry
from selu_bridge.core.errors import CallError
from selu_bridge.core.shares import Person
from selu_bridge.pool.history import History
from selu_bridge.pool.pool import Pool
from selu_bridge.pool.sessions import Sessions
from selu_bridge.runtimes.launch import Launch, Owner
from selu_bridge.storage.user_files import Files


@dataclass
class UserRemoval:
    """Each step is harmless if it is done already, so a removal that failed can be repeated."""

    registry: Registry
    open_calls: OpenCalls
    journal: Journal
    pool: Pool
    sessions: Sessions
    history: History
    files: Files

    async def remove(self, person: Person) -> None:
        for call in self.open_calls:
            call.is_erased = call.is_erased or call.person == person
        cause = "The user was deleted while the call waited."
        self.open_calls.cancel(lambda call: call.person == person, cause)
        await self.pool.stop(lambda owner: owner.person == person, grace=0)
        self.history.erase(person)
        try:
            # The files go first, which on a full disk makes room for the journal's changes.
            await asyncio.to_thread(self.files.delete_all_of, person)
            await self.sessions.erase(person, self._caches(person))
        except OSError as error:
            message = f"Some of the user's data could not be removed: {error.strerror}."
            raise CallError("internal_error", message) from error
        await self.journal.erase(person)

    def _caches(self, person: Person) -> list[str]:
        """Their names are derived here too, as earlier versions did not record them."""
        launches = (
            Launch(one.capability, Owner(*person[:2], one.installation, person.user), "")
            for one in self.registry.of(person.tenant).values()
        )
        return [v.name for launch in launches for v in launch.volumes if v.kind == "cache"]

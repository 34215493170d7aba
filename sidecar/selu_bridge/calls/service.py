"""What the API can ask of the sidecar."""

import asyncio
import contextlib
import hashlib
import logging
import time
import uuid
from collections.abc import Sequence
from dataclasses import replace
from functools import partial
from pathlib import Path

from selu_bridge import jsontext
from selu_bridge.calls import checks
from selu_bridge.calls.access import Access
from selu_bridge.calls.archive import Archive
from selu_bridge.calls.discovery import Discovery
from selu_bridge.calls.effort import sized
from selu_bridge.calls.files import Files
from selu_bridge.calls.installed import Installed
from selu_bridge.calls.journal import Journal
from selu_bridge.calls.lifecycle import Lifecycle
from selu_bridge.calls.offer import Offer
from selu_bridge.calls.outcome import Outcome
from selu_bridge.calls.oversight import Oversight
from selu_bridge.calls.pool import Pool
from selu_bridge.calls.recent import Recent
from selu_bridge.calls.records import Records
from selu_bridge.calls.request import CallRequest, SyncRequest
from selu_bridge.calls.runner import Call, Runner
from selu_bridge.calls.sessions import Sessions
from selu_bridge.calls.shared_archive import SharedArchive
from selu_bridge.calls.storage import Storage
from selu_bridge.calls.updates import Updates
from selu_bridge.errors import BridgeError, CallError
from selu_bridge.limits import Limits
from selu_bridge.replicas import Replicas
from selu_bridge.runtimes.base import Runtime, RuntimeFault
from selu_bridge.runtimes.launch import Owner
from selu_bridge.state import State
from selu_bridge.wire.results import Result

log = logging.getLogger(__name__)

_WRITE_SECONDS = 10
_SWEEP_SECONDS = 300
_STOP_GRACE_SECONDS = 5
_ABANDONED_SECONDS = 24 * 3600


class Service:
    def __init__(
        self,
        folders: Sequence[Path],
        state: State,
        runtime: Runtime,
        access: Access,
        limits: Limits,
        replicas: Replicas | None = None,
    ) -> None:
        self.replicas = replicas
        self.limits = limits
        self.runtime = runtime
        self.state = state
        self.access = access
        self.files = Files(state.folder / "files", limits)
        self._offer = Offer(folders, state, runtime, limits)
        self._sessions = Sessions(state.folder / "sessions", runtime, limits.workspace_seconds)
        recent = Recent()
        lifecycle = Lifecycle(runtime, self._sessions, limits, recent, state.folder)
        self._pool = Pool(lifecycle, self._offer.is_outdated, limits)
        self._runner = Runner(self._pool, access, self.files, limits, recent)
        self.oversight = Oversight(runtime, self._pool, recent, limits)
        self.records = Records(self._pool)
        self.storage = Storage(state.folder, runtime, self._pool, limits)
        # Another replica may be using the rest.
        self.storage.clear_scratch(_ABANDONED_SECONDS if replicas else 0)
        self._discovery = Discovery(self._offer, self._runner)
        self._archive = (
            SharedArchive(state.folder / "calls")
            if replicas
            else Archive(state.folder / "calls.sqlite3")
        )
        self._journal = Journal(self._archive, limits.max_waiting)
        self._updates = Updates(self._offer, self._pool)
        self._chores: list[asyncio.Task[None]] = []

    async def open(self) -> None:
        if self.runtime.warning:
            log.warning("%s", self.runtime.warning)
        await self.runtime.open()
        await self._offer.reload()
        self._chores = [asyncio.create_task(c) for c in (self._sweep(), self._updates.follow())]
        log.info("Capabilities: %s", ", ".join(self._offer.installed) or "none")

    async def finish_calls(self) -> None:
        await self._journal.drain(self.limits.stop_seconds)

    async def close(self) -> None:
        for chore in self._chores:
            chore.cancel()
        await self._pool.close()
        # Calls that were cut short have now failed, and their outcomes are being written.
        await self._journal.drain(_WRITE_SECONDS)
        self.records.flush()
        await self._archive.close()
        try:
            await self.runtime.close()
        except RuntimeFault as fault:
            log.warning("Containers may be left until the next start: %s", fault)

    async def _sweep(self) -> None:
        while True:
            try:
                await asyncio.to_thread(self.files.delete_expired)
                await self._archive.delete_expired()
                await self._sessions.sweep()
            except (BridgeError, OSError) as error:
                log.warning("Could not delete what has expired: %s", error)
            await asyncio.sleep(
                min(_SWEEP_SECONDS, self.limits.file_seconds, self.limits.workspace_seconds)
            )

    def offered(self, tenant: str) -> dict[str, Installed]:
        return self._offer.of(tenant)

    async def find(self, tenant: str, site: str, capability: str) -> tuple[Owner, Installed]:
        await self._updates.catch_up()
        installed = await self._offer.find(tenant, site, capability)
        return Owner(tenant, site, installed.installation), installed

    async def stop(self, owner: Owner) -> None:
        await self._pool.stop(lambda other: other.whole_site == owner, _STOP_GRACE_SECONDS)
        await self.runtime.stop_unattended(owner)

    async def take_edits(self, capability_id: str) -> None:
        """Its next call runs what is in its folder now."""
        await self._updates.reload()
        if installed := self._offer.installed.get(capability_id):
            its = installed.installation
            await self._pool.stop(lambda owner: owner.installation == its, _STOP_GRACE_SECONDS)

    async def restart(self, owner: Owner, installed: Installed, request: CallRequest) -> None:
        """A container that is one user's own starts with their next call."""
        await self.stop(owner)
        tools = installed.capability.tools.values()
        # Any tool's pin vouches for the code that would get the credentials.
        pinned = (tool for tool in tools if installed.pins[tool.spec.name] == request.pin)
        tool = next(pinned, next(iter(tools), None))
        if tool and installed.capability.manifest.is_shared:
            await self._runner.start(Call(owner.tenant, installed, request, b"{}", tool))

    async def catalog(self, tenant: str, sync: SyncRequest) -> jsontext.JsonObject:
        await self._updates.reload()
        problems = await self._discovery.refresh(tenant, sync)

        def describe(installed: Installed) -> jsontext.JsonObject:
            unmet = self.access.unmet_needs(tenant, installed.capability, sync.site_url)
            return installed.to_json(sync.locale, unmet)

        return await self._offer.to_json(tenant, sync.site, describe, problems)

    def operators_ids(self) -> list[str]:
        """The capabilities that every tenant is served."""
        return list(self._offer.installed)

    def remembers(self, tenant: str, call_id: str) -> bool:
        return self._journal.remembers((tenant, call_id))

    async def status(self, tenant: str, call_id: str) -> Outcome:
        return await self._journal.outcome((tenant, call_id), "", 0)

    async def invoke(
        self, tenant: str, capability: str, name: str, request: CallRequest, body_bytes: int
    ) -> Outcome:
        encode = partial(checks.encoded_arguments, request.arguments, self.limits)
        arguments = await sized(body_bytes, encode)
        key = (tenant, request.call_id or str(uuid.uuid4()))
        target = [request.site, request.user, request.session, capability, name]
        fingerprint = hashlib.sha256(jsontext.encode_own(target) + arguments).digest()
        wait_seconds = request.wait_seconds
        if request.dry_run or not self._journal.knows(key, fingerprint):
            await self._updates.catch_up()
            installed = await self._offer.find(tenant, request.site, capability)
            tool = installed.tool(name)
            own, in_background = checks.split_background(tool, request.arguments)
            if own is not request.arguments:
                request, arguments = (
                    request.model_copy(update={"arguments": own}),
                    jsontext.encode(own),
                )
            call = Call(tenant, installed, request, arguments, tool, {"call_id": key[1]})
            if request.dry_run or in_background:
                self._runner.check(call)
                wait_seconds = 0
            if request.dry_run:
                return Outcome.success(b"null", {"dry_run": True})
            writes = not tool.spec.bridge.read_only
            self._journal.begin(key, fingerprint, lambda: self._outcome_of(call, name), writes)
        return await self._journal.outcome(key, request.site, wait_seconds)

    async def _outcome_of(self, call: Call, name: str) -> Outcome:
        began, meta, code = time.monotonic(), call.meta, "ok"
        try:
            try:
                result = await self._run(call, name)
            finally:
                meta["duration_ms"] = round((time.monotonic() - began) * 1000)
            outcome = Outcome.success(result.json, meta)
        except CallError as error:
            outcome, code = Outcome.failure(error, meta), error.code
        except Exception:
            log.exception("Call %s broke", meta["call_id"])
            outcome, code = Outcome.broken(meta), "internal_error"
        self.records.note(call, name, outcome, code)
        return outcome

    async def _run(self, call: Call, name: str) -> Result:
        try:
            return await self._runner.run(call)
        except CallError as error:
            if error.ran != "no" or not await self._has_other_image(call, error):
                raise
        # Built since the folders were read. A call with a pin is now refused for it.
        await self._updates.reload()
        installed = await self._offer.find(
            call.tenant, call.request.site, call.installed.capability.id
        )
        return await self._runner.run(replace(call, installed=installed, tool=installed.tool(name)))

    async def _has_other_image(self, call: Call, error: CallError) -> bool:
        if error.code != "stale_pin" and call.installed.image_id:
            return False
        with contextlib.suppress(RuntimeFault):
            return await self.runtime.image_id(call.installed.capability) != call.installed.image_id
        return False

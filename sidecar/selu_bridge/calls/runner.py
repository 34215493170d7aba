"""Runs one call: checks it, leases a container, invokes the tool and masks the result."""

import asyncio
import logging
from collections.abc import Callable
from contextlib import AsyncExitStack, nullcontext
from dataclasses import dataclass, field, replace
from functools import cached_property, lru_cache, partial

from selu_bridge.calls import artifacts, checks
from selu_bridge.calls.access import Access
from selu_bridge.calls.open_calls import OpenCall, OpenCalls
from selu_bridge.calls.request import CallRequest, Grants
from selu_bridge.calls.schema_checks import SchemaChecks
from selu_bridge.catalog.installed import Installed
from selu_bridge.core import jsontext
from selu_bridge.core.errors import CallError
from selu_bridge.core.limits import Limits
from selu_bridge.core.masking import MASK, Mask
from selu_bridge.core.shares import Person, QueueLimit
from selu_bridge.core.threads import offload_if_large
from selu_bridge.egress.traffic import Traffic
from selu_bridge.manifests.capability import Tool
from selu_bridge.pool.history import History
from selu_bridge.pool.lifecycle import image_changed
from selu_bridge.pool.pool import Pool
from selu_bridge.pool.worker import Worker
from selu_bridge.protocols.base import Invocation
from selu_bridge.protocols.results import Result
from selu_bridge.runtimes.base import RuntimeFault
from selu_bridge.runtimes.launch import Launch, Owner
from selu_bridge.storage.user_files import Files

log = logging.getLogger(__name__)

MAX_ERROR_CHARACTERS = 4000
_MASKED = f"A credential's value was replaced by {MASK}, so do not write that text back."


@dataclass
class Call:
    """A call in progress. `meta` and `notices` collect what is returned beside its result."""

    tenant: str
    installed: Installed
    request: CallRequest
    arguments: bytes
    # None for the listing of dynamic tools.
    tool: Tool | None
    meta: jsontext.JsonObject = field(default_factory=dict)
    mask: Mask = field(default_factory=lambda: Mask(()))
    notices: list[str] = field(default_factory=list)
    # None for the sidecar's own calls, which nobody can cancel.
    entry: OpenCall | None = None
    # For a background call: runs once it has passed the checks and the queue has room.
    on_accepted: Callable[[], None] | None = None

    @cached_property
    def person(self) -> Person:
        return Person(self.tenant, self.request.site, self.request.person)

    @cached_property
    def grants(self) -> Grants:
        return self.request.grants_for(self.installed.capability.manifest)


class Runner:
    """Takes a call through the pool to its container."""

    def __init__(
        self,
        pool: Pool,
        access: Access,
        files: Files,
        limits: Limits,
        history: History,
        schemas: SchemaChecks,
        open_calls: OpenCalls,
    ) -> None:
        self._schemas = schemas
        self._waiting_for_checks = QueueLimit(limits)
        self._open_calls = open_calls
        self._history = history
        self._pool = pool
        self._access = access
        self._files = files
        self._limits = limits

    async def run(self, call: Call) -> Result:
        """Returns the result or raises CallError, either one with credentials masked."""
        try:
            result = await self._run(call)
        except CallError as error:
            text = await asyncio.to_thread(call.mask.text, str(error))
            cut = "…" if len(text) > MAX_ERROR_CHARACTERS else ""
            message = " ".join([text[:MAX_ERROR_CHARACTERS] + cut, *call.notices])
            raise error.copy(message) from None
        effort = call.mask.effort(len(result.json))
        result = await offload_if_large(effort, lambda: _masked(call, result))
        if not (tool := call.tool):
            return result
        if warning := await self._schemas.result(call.tenant, call.request, tool, result):
            log.warning("%s: %s", tool.ability, warning)
            call.meta["warnings"] = [warning]
        return result

    async def check(self, call: Call) -> tuple[dict[str, str], Launch, Invocation]:
        """Raises any error that the call would get before it reached a container.

        Returns its credentials and what `_prepare` does. The arguments may have been coerced.
        """
        capability, tool = call.installed.capability, call.tool
        with self._waiting_for_checks.waiting(call.person, capability.id):
            if tool:
                checks.check_identity(call.request, call.installed, tool)
                checks.check_grants(capability, call.grants)
                call.request, call.arguments = await self._schemas.arguments(
                    call.tenant, call.request, tool, call.arguments
                )
            credentials = checks.credentials_for(capability, call.request, is_listing=tool is None)
            call.mask = Mask(credentials.values())
            return credentials, *await self._prepare(call, credentials)

    async def start(self, call: Call) -> None:
        """Starts the container that the call would get, and calls nothing."""
        capability = call.installed.capability
        if call.tool:
            checks.check_identity(call.request, call.installed, call.tool)
        checks.check_grants(capability, call.grants)
        credentials = checks.credentials_for(capability, call.request, is_listing=True)
        launch, _ = await self._prepare(call, credentials)
        async with self._pool.lease(launch, call.person, self._limits.start_seconds):
            pass

    async def _run(self, call: Call) -> Result:
        capability, entry = call.installed.capability, call.entry
        files = partial(self._files.of, *call.person)
        seconds = capability.call_seconds(self._limits)
        async with AsyncExitStack() as lease:
            with entry.interruptible() if entry else nullcontext():
                credentials, launch, invocation = await self.check(call)
                request, attachments = call.request, {}
                if "attachments" in request.arguments:
                    attachments = await artifacts.find_attachments(
                        request.arguments, request.files, files()
                    )
                if call.on_accepted:
                    self._pool.queue.require_room(call.person, capability.id)
                    call.on_accepted()
                worker = await lease.enter_async_context(
                    self._pool.lease(launch, call.person, seconds)
                )
            await self._assign(call, worker, launch, credentials)
            with worker.instance.gateway.watch() as traffic:
                try:
                    await worker.run_start_hook(invocation, seconds)
                    if attachments:
                        sent = await artifacts.send_attachments(
                            request.arguments, attachments, worker, seconds
                        )
                        invocation = replace(invocation, arguments=jsontext.encode(sent))
                    if entry:
                        await self._open_calls.hand_over(entry)
                    result = await worker.invoke(invocation, seconds)
                finally:
                    self._history.add_refusals(launch.owner, *_record_hosts(call, traffic))
            # Within the lease, because only this container knows the files' ids.
            if found := artifacts.artifacts_in(result.value):
                call.meta["files"] = await artifacts.collect_artifacts(
                    found, worker, files(), call.mask, seconds
                )
                if entry and entry.is_erased:
                    await asyncio.to_thread(self._files.delete_all_of, call.person)
                result = await asyncio.to_thread(Result.of, result.value)
        return result

    async def _prepare(self, call: Call, credentials: dict[str, str]) -> tuple[Launch, Invocation]:
        """Works out which container the call needs, and what it is sent."""
        request, capability = call.request, call.installed.capability
        if call.installed.unmet or call.installed.image_id is None:
            raise CallError("container_failed", " ".join(call.installed.unmet))
        grants = call.grants
        site_url = None
        if grants.site_access:
            site_url = self._access.site_url(call.tenant, capability, request.site_url)
        owner = Owner(call.tenant, request.site, call.installed.installation)
        if call.tool is None or not capability.manifest.is_shared:
            thread = f"/{request.thread}" if capability.isolates_threads and request.thread else ""
            owner = replace(owner, user=request.person, session=request.session + thread)
        launch = Launch(
            capability,
            owner,
            call.installed.image_id,
            self._access.policy(capability, grants, site_url),
            secrets=credentials if capability.credentials_in_environment else {},
            is_discovery=call.tool is None,
        )
        settings = await self._schemas.settings(call.tenant, request, capability)
        invocation = Invocation(
            capability_id=capability.id,
            tool=call.tool.spec.name if call.tool else capability.manifest.discovery_tool_name,
            arguments=call.arguments,
            config=credentials | settings | checks.site_values(capability, request, site_url),
            session=request.session,
            thread=request.thread or "",
            pseudonym=_pseudonym(request.site, owner.installation, request.person),
        )
        return launch, invocation

    @staticmethod
    async def _assign(
        call: Call, worker: Worker, launch: Launch, credentials: dict[str, str]
    ) -> None:
        """Sets the leased worker up for this call: its mask, its notice and its egress policy."""
        if worker.instance.image_id != launch.image_id:
            raise image_changed(launch.capability.id)
        call.mask = worker.credentials.add(call.request.person, credentials.values())
        if worker.notice:
            call.notices.append(worker.notice)
            worker.notice = None
        try:
            await worker.instance.apply(launch.policy)
        except RuntimeFault as fault:
            raise CallError("container_failed", str(fault)) from fault


@lru_cache(256)
def _pseudonym(site: str, installation: str, person: str) -> str:
    return jsontext.digest(site, installation, person)[:16]


def _record_hosts(call: Call, traffic: Traffic) -> tuple[list[str], list[str]]:
    """Adds the hosts to the call's answer. Returns the refused and the private ones."""
    contacted, refused, private = (
        [call.mask.text(host) for host in hosts]
        for hosts in (traffic.contacted, traffic.refused, traffic.private)
    )
    call.meta["hosts"] = {"contacted": contacted, "refused": refused}
    if unlisted := [host for host in refused if host not in private]:
        call.notices.append(
            f"The tool was not allowed to reach {', '.join(unlisted[:5])}. An administrator can "
            "add a host on Selu Bridge's Capabilities screen."
        )
    if private:
        call.notices.append(
            f"The tool was not allowed to reach {', '.join(private[:5])}, at a private address. "
            "That needs the host among the capability's listed hosts, even in mode any, and the "
            "sidecar's operator must name it with --private-host."
        )
    return refused, private


def _masked(call: Call, result: Result) -> Result:
    """Masks the result, and adds the notices to the answer."""
    if call.mask.may_be_in(result.json):
        masked = call.mask.value(result.value)
        if masked != result.value:
            result = Result.of(masked)
            call.notices.append(_MASKED)
    if call.notices:
        call.meta["notice"] = " ".join(call.notices)
    return result

"""One call, from its checks to its result."""

import asyncio
import logging
from dataclasses import dataclass, field, replace
from functools import cached_property, lru_cache, partial

from selu_bridge import jsontext
from selu_bridge.calls import artifacts, checks
from selu_bridge.calls.access import Access
from selu_bridge.calls.effort import sized
from selu_bridge.calls.files import Files
from selu_bridge.calls.installed import Installed
from selu_bridge.calls.masking import MASK, Mask
from selu_bridge.calls.pool import Pool
from selu_bridge.calls.recent import Recent
from selu_bridge.calls.request import CallRequest, Grants
from selu_bridge.calls.worker import Worker
from selu_bridge.catalog.records import Tool
from selu_bridge.egress.traffic import Traffic
from selu_bridge.errors import CallError
from selu_bridge.limits import Limits
from selu_bridge.runtimes.base import RuntimeFault
from selu_bridge.runtimes.launch import Launch, Owner
from selu_bridge.wire.results import Result
from selu_bridge.wire.variants import Invocation

log = logging.getLogger(__name__)

MAX_ERROR_CHARACTERS = 4000
_MASKED = f"A credential's value was replaced by {MASK}, so do not write that text back."


@dataclass
class Call:
    tenant: str
    installed: Installed
    request: CallRequest
    arguments: bytes
    # None for the listing of dynamic tools.
    tool: Tool | None
    meta: jsontext.JsonObject = field(default_factory=dict)
    mask: Mask = field(default_factory=lambda: Mask(()))
    notices: list[str] = field(default_factory=list)

    @cached_property
    def grants(self) -> Grants:
        return self.request.grants_for(self.installed.capability.manifest)


class Runner:
    def __init__(
        self, pool: Pool, access: Access, files: Files, limits: Limits, recent: Recent
    ) -> None:
        self._recent = recent
        self._pool = pool
        self._access = access
        self._files = files
        self._limits = limits

    async def run(self, call: Call) -> Result:
        """Nothing leaves here unmasked."""
        try:
            result = await self._run(call)
        except CallError as error:
            text = await asyncio.to_thread(call.mask.text, str(error))
            cut = "…" if len(text) > MAX_ERROR_CHARACTERS else ""
            message = " ".join([text[:MAX_ERROR_CHARACTERS] + cut, *call.notices])
            raise error.anew(message) from None
        return await sized(call.mask.effort(len(result.json)), lambda: _finished(call, result))

    def check(self, call: Call) -> None:
        """Raises what the call would be refused with before it reached a container."""
        self._plan(call, self._vet(call))

    async def start(self, call: Call) -> None:
        """Starts the container that the call would get, and calls nothing."""
        request, capability = call.request, call.installed.capability
        if call.tool:
            checks.check_identity(request, call.installed, call.tool)
        checks.check_grants(capability, call.grants)
        launch, _ = self._plan(call, checks.credentials_for(capability, request, is_listing=True))
        # Long enough for a start that fails to say why.
        async with self._pool.lease(launch, 2 * self._limits.start_seconds):
            pass

    @staticmethod
    def _vet(call: Call) -> dict[str, str]:
        """Returns the credentials that the call carries."""
        request, capability = call.request, call.installed.capability
        if call.tool:
            checks.check_identity(request, call.installed, call.tool)
            checks.check_grants(capability, call.grants)
            checks.check_arguments(call.tool, request.arguments)
        return checks.credentials_for(capability, request, is_listing=call.tool is None)

    async def _run(self, call: Call) -> Result:
        request, capability = call.request, call.installed.capability
        credentials = await sized(len(call.arguments), lambda: self._vet(call))
        call.mask = Mask(credentials.values())
        launch, invocation = self._plan(call, credentials)
        files = partial(self._files.of, call.tenant, request.site, request.person)
        attachments = {}
        if "attachments" in request.arguments:
            attachments = await artifacts.find_attachments(
                request.arguments, request.files, files()
            )
        seconds = capability.manifest.bridge.timeout_seconds or self._limits.call_seconds

        async with self._pool.lease(launch, seconds) as worker:
            await self._admit(call, worker, launch, credentials)
            with worker.instance.gateway.watch() as traffic:
                try:
                    await worker.prepare(invocation, seconds)
                    if attachments:
                        sent = await artifacts.send_attachments(
                            request.arguments, attachments, worker, seconds
                        )
                        invocation = replace(invocation, arguments=jsontext.encode(sent))
                    result = await worker.invoke(invocation, seconds)
                finally:
                    self._recent.note_refusals(launch.owner, *_report(call, traffic))
            # Within the lease: a capability's file ids live in its memory.
            if found := artifacts.artifacts_in(result.value):
                call.meta["files"] = await artifacts.collect_artifacts(
                    found, worker, files(), call.mask, seconds
                )
                result = await asyncio.to_thread(Result.of, result.value)
        return result

    def _plan(self, call: Call, credentials: dict[str, str]) -> tuple[Launch, Invocation]:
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
            is_throwaway=call.tool is None,
        )
        invocation = Invocation(
            capability_id=capability.id,
            tool=call.tool.spec.name if call.tool else capability.manifest.discovery_tool_name,
            arguments=call.arguments,
            config=credentials | checks.other_config(capability, request, site_url),
            session=request.session,
            thread=request.thread or "",
            pseudonym=_pseudonym(request.site, owner.installation, request.person),
        )
        return launch, invocation

    @staticmethod
    async def _admit(
        call: Call, worker: Worker, launch: Launch, credentials: dict[str, str]
    ) -> None:
        if worker.instance.image_id != launch.image_id:
            raise checks.image_changed(launch.capability.id)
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


def _report(call: Call, traffic: Traffic) -> tuple[list[str], list[str]]:
    """Returns the refused hosts and the private ones among them, masked."""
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


def _finished(call: Call, result: Result) -> Result:
    """Masked, and checked against the tool's output schema."""
    if call.mask.may_be_in(result.json):
        masked = call.mask.value(result.value)
        if masked != result.value:
            result = Result.of(masked)
            call.notices.append(_MASKED)
    if call.notices:
        call.meta["notice"] = " ".join(call.notices)
    tool = call.tool
    if tool and tool.result and (complaints := tool.result.complaints(result.value, "result")):
        warning = f"The tool ran, but broke its output schema. {' '.join(complaints)}"
        log.warning("%s: %s", tool.ability, warning)
        call.meta["warnings"] = [warning]
    return result

"""Takes a call from the API: finds its tool, and runs it at most once through the journal."""

import contextlib
import hashlib
import logging
import time
import uuid
from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import partial

from selu_bridge.calls import checks
from selu_bridge.calls.call import Call
from selu_bridge.calls.hooks import Hook, Kind
from selu_bridge.calls.journal import Journal
from selu_bridge.calls.open_calls import OpenCall, OpenCalls
from selu_bridge.calls.outcome import Outcome
from selu_bridge.calls.request import CallRequest
from selu_bridge.calls.runner import Runner
from selu_bridge.catalog.installed import Installed
from selu_bridge.catalog.service import CatalogService
from selu_bridge.catalog.versions import Versions
from selu_bridge.core import jsontext
from selu_bridge.core.errors import CallError
from selu_bridge.core.limits import Limits
from selu_bridge.core.threads import offload_if_large
from selu_bridge.manifests.capability import Tool
from selu_bridge.protocols.results import Result
from selu_bridge.runtimes.base import Runtime, RuntimeFault
from selu_bridge.runtimes.launch import Owner

log = logging.getLogger(__name__)

# Gets the call, its tool's name, its outcome, and "ok" or the error's code.
OnEnd = Callable[[Call, str, Outcome, str], None]


@dataclass(frozen=True)
class Target:
    """What a request asks to run: a tool, a tool's hook, or a capability's hook."""

    capability: str
    tool: str | None = None
    hook: Kind | None = None

    def find_in(self, installed: Installed) -> tuple[Tool | None, Hook | None]:
        tool = None if self.tool is None else installed.tool(self.tool)
        return tool, Hook.of(installed, self.hook, tool) if self.hook else None


@dataclass
class Invoker:
    """The entry point for calls."""

    catalog: CatalogService
    versions: Versions
    runner: Runner
    journal: Journal
    open_calls: OpenCalls
    runtime: Runtime
    limits: Limits
    on_end: OnEnd

    async def invoke(
        self,
        tenant: str,
        target: Target,
        request: CallRequest,
        body_bytes: int,
        token_digest: str | None = None,
    ) -> Outcome:
        """Starts the call unless its id is known, and waits for as long as the request allows."""
        encode = partial(checks.encoded_arguments, request.arguments, self.limits)
        arguments = await offload_if_large(body_bytes, encode)
        key = (tenant, request.call_id or str(uuid.uuid4()))
        capability = target.capability
        # Fingerprints are stored, so that of a tool's call must stay as it is.
        whose = [request.site, request.user, request.session, capability, target.tool]
        whose += [target.hook] if target.hook else []
        fingerprint = hashlib.sha256(jsontext.encode_own(whose) + arguments).digest()
        if request.dry_run or not self.journal.knows(key, fingerprint):
            installed, request = await self._find(tenant, target, request, time.time())
            tool, hook = target.find_in(installed)
            own, in_background = (
                checks.split_background(tool, request.arguments) if tool else ({}, False)
            )
            if own is not request.arguments:
                request = request.model_copy(update={"arguments": own})
                arguments = jsontext.encode(own)
            call = Call(tenant, installed, request, arguments, tool, {"call_id": key[1]}, hook)
            if request.dry_run:
                await self.runner.check(call)
                return Outcome.success(b"null", {"dry_run": True})
            if in_background and not hook:
                call.on_accepted = partial(self.journal.send_to_background, key)
            call.entry = OpenCall(
                key[1], call.person, capability, installed.installation, request.label, token_digest
            )
            work = partial(self._outcome_of, call, target)
            if task := self.journal.begin(key, fingerprint, call.person, work, call.writes):
                self.open_calls.add(call.entry, task)
        return await self.journal.outcome(key, request.site, request.wait_seconds)

    async def _find(
        self, tenant: str, target: Target, request: CallRequest, arrived_at: float
    ) -> tuple[Installed, CallRequest]:
        """The site's version. A request made just before the site switched to it gets its pin."""
        installed = await self.catalog.find(tenant, request.site, target.capability)
        if not installed.version:
            return installed, request
        owner = Owner(tenant, request.site, installed.installation)
        self.versions.require_accepted(owner, installed)
        if not request.pin:
            return installed, request
        if await self.versions.adopt(owner, installed, request.pin, request.site_url):
            installed = await self.catalog.find(tenant, request.site, target.capability)
        pin = installed.pins.get(target.tool) if target.tool else installed.pin
        if pin not in (None, request.pin) and await self.versions.was_just_left(
            owner, installed, request.pin, arrived_at
        ):
            request = request.model_copy(update={"pin": pin})
        return installed, request

    async def _outcome_of(self, call: Call, target: Target) -> Outcome:
        began, meta, code = time.monotonic(), call.meta, "ok"
        try:
            try:
                result = await self._run(call, target, time.time())
            finally:
                meta["duration_ms"] = round((time.monotonic() - began) * 1000)
            outcome = Outcome.success(result.json, meta)
        except CallError as error:
            cause = (call.entry and self.open_calls.end_wait(call.entry)) or error
            if call.tool and call.hook:
                # Whatever became of `prepare`, the tool has not run.
                cause = CallError(cause.code, str(cause), "no", cause.retry_after)
            outcome, code = Outcome.failure(cause, meta), cause.code
        except Exception:
            log.exception("Call %s broke", meta["call_id"])
            outcome, code = Outcome.broken(meta), "internal_error"
        if call.entry:
            call.entry.is_waiting, call.entry.has_own_outcome = False, True
        self.on_end(call, call.function, outcome, code)
        return outcome

    async def _run(self, call: Call, target: Target, arrived_at: float) -> Result:
        """If nothing ran because the capability has just changed, it tries the new one."""
        registry, site = self.catalog.registry, call.request.site
        try:
            return await self.runner.run(call)
        except CallError as error:
            if error.code == "stale_pin":
                registry.discovered.doubt(call.tenant, site, call.installed)
            if error.ran != "no" or error.code == "cancelled":
                raise
            running = registry.running(call.tenant, site, target.capability)
            has_switched = running is not None and running.number != call.installed.number
            if not has_switched and not await self._was_rebuilt(call, error):
                raise
        if not has_switched:
            await self.catalog.reload(call.tenant)
        installed, request = await self._find(call.tenant, target, call.request, arrived_at)
        tool, hook = target.find_in(installed)
        call = replace(call, installed=installed, request=request, tool=tool, hook=hook)
        return await (
            self._run(call, target, arrived_at) if has_switched else self.runner.run(call)
        )

    async def _was_rebuilt(self, call: Call, error: CallError) -> bool:
        """Whether the call failed because its image was built after the catalog was read."""
        known = call.installed.image_id
        if error.code != "stale_pin" and known:
            return False
        with contextlib.suppress(RuntimeFault):
            return await self.runtime.image_id(call.installed.capability) != known
        return False

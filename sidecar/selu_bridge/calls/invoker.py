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
from selu_bridge.core import jsontext
from selu_bridge.core.errors import CallError
from selu_bridge.core.limits import Limits
from selu_bridge.core.threads import offload_if_large
from selu_bridge.manifests.capability import Tool
from selu_bridge.protocols.results import Result
from selu_bridge.runtimes.base import Runtime, RuntimeFault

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
            installed = await self.catalog.find(tenant, request.site, capability)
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

    async def _outcome_of(self, call: Call, target: Target) -> Outcome:
        began, meta, code = time.monotonic(), call.meta, "ok"
        try:
            try:
                result = await self._run(call, target)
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

    async def _run(self, call: Call, target: Target) -> Result:
        try:
            return await self.runner.run(call)
        except CallError as error:
            if error.code == "stale_pin":
                self.catalog.registry.doubt_tools(call.tenant, call.request.site, call.installed)
            if (
                error.ran != "no"
                or error.code == "cancelled"
                or not await self._was_rebuilt(call, error)
            ):
                raise
        # Nothing ran, so it is tried with the new image. A call with a pin is then refused.
        await self.catalog.reload(call.tenant)
        installed = await self.catalog.find(call.tenant, call.request.site, target.capability)
        tool, hook = target.find_in(installed)
        return await self.runner.run(replace(call, installed=installed, tool=tool, hook=hook))

    async def _was_rebuilt(self, call: Call, error: CallError) -> bool:
        """Whether the call failed because its image was built after the catalog was read."""
        known = call.installed.image_id
        if error.code != "stale_pin" and known:
            return False
        with contextlib.suppress(RuntimeFault):
            return await self.runtime.image_id(call.installed.capability) != known
        return False

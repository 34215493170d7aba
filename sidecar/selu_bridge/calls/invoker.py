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
from selu_bridge.calls.journal import Journal
from selu_bridge.calls.open_calls import OpenCall, OpenCalls
from selu_bridge.calls.outcome import Outcome
from selu_bridge.calls.request import CallRequest
from selu_bridge.calls.runner import Call, Runner
from selu_bridge.catalog.service import CatalogService
from selu_bridge.core import jsontext
from selu_bridge.core.errors import CallError
from selu_bridge.core.limits import Limits
from selu_bridge.core.threads import offload_if_large
from selu_bridge.protocols.results import Result
from selu_bridge.runtimes.base import Runtime, RuntimeFault

log = logging.getLogger(__name__)

# Gets the call, its tool's name, its outcome, and "ok" or the error's code.
OnEnd = Callable[[Call, str, Outcome, str], None]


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
        capability: str,
        name: str,
        request: CallRequest,
        body_bytes: int,
        token_digest: str | None = None,
    ) -> Outcome:
        """Starts the call unless its id is known, and waits for as long as the request allows."""
        encode = partial(checks.encoded_arguments, request.arguments, self.limits)
        arguments = await offload_if_large(body_bytes, encode)
        key = (tenant, request.call_id or str(uuid.uuid4()))
        target = [request.site, request.user, request.session, capability, name]
        fingerprint = hashlib.sha256(jsontext.encode_own(target) + arguments).digest()
        if request.dry_run or not self.journal.knows(key, fingerprint):
            installed = await self.catalog.find(tenant, request.site, capability)
            tool = installed.tool(name)
            own, in_background = checks.split_background(tool, request.arguments)
            if own is not request.arguments:
                request = request.model_copy(update={"arguments": own})
                arguments = jsontext.encode(own)
            call = Call(tenant, installed, request, arguments, tool, {"call_id": key[1]})
            if request.dry_run:
                await self.runner.check(call)
                return Outcome.success(b"null", {"dry_run": True})
            if in_background:
                call.on_accepted = partial(self.journal.send_to_background, key)
            call.entry = OpenCall(
                key[1], call.person, capability, installed.installation, request.label, token_digest
            )
            work, writes = partial(self._outcome_of, call, name), not tool.spec.bridge.read_only
            if task := self.journal.begin(key, fingerprint, call.person, work, writes):
                self.open_calls.add(call.entry, task)
        return await self.journal.outcome(key, request.site, request.wait_seconds)

    async def _outcome_of(self, call: Call, name: str) -> Outcome:
        began, meta, code = time.monotonic(), call.meta, "ok"
        try:
            try:
                result = await self._run(call, name)
            finally:
                meta["duration_ms"] = round((time.monotonic() - began) * 1000)
            outcome = Outcome.success(result.json, meta)
        except CallError as error:
            cause = (call.entry and self.open_calls.end_wait(call.entry)) or error
            outcome, code = Outcome.failure(cause, meta), cause.code
        except Exception:
            log.exception("Call %s broke", meta["call_id"])
            outcome, code = Outcome.broken(meta), "internal_error"
        if call.entry:
            call.entry.is_waiting, call.entry.has_own_outcome = False, True
        self.on_end(call, name, outcome, code)
        return outcome

    async def _run(self, call: Call, name: str) -> Result:
        try:
            return await self.runner.run(call)
        except CallError as error:
            if (
                error.ran != "no"
                or error.code == "cancelled"
                or not await self._was_rebuilt(call, error)
            ):
                raise
        # Nothing ran, so it is tried with the new image. A call with a pin is then refused.
        await self.catalog.reload(call.tenant)
        capability_id = call.installed.capability.id
        installed = await self.catalog.find(call.tenant, call.request.site, capability_id)
        return await self.runner.run(replace(call, installed=installed, tool=installed.tool(name)))

    async def _was_rebuilt(self, call: Call, error: CallError) -> bool:
        """Whether the call failed because its image was built after the catalog was read."""
        known = call.installed.image_id
        if error.code != "stale_pin" and known:
            return False
        with contextlib.suppress(RuntimeFault):
            return await self.runtime.image_id(call.installed.capability) != known
        return False

"""Runs one call: checks it, leases a container, invokes the tool and masks the result."""

import asyncio
import logging
import secrets
import time
from contextlib import AsyncExitStack, nullcontext
from dataclasses import replace
from functools import lru_cache, partial

from selu_bridge.calls import artifacts, checks, mail
from selu_bridge.calls.access import Access
from selu_bridge.calls.call import Call
from selu_bridge.calls.call_logs import keep_start_log, keeping_log
from selu_bridge.calls.hook_answers import checked_answer
from selu_bridge.calls.open_calls import OpenCalls
from selu_bridge.calls.schema_checks import SchemaChecks
from selu_bridge.core import jsontext
from selu_bridge.core.errors import CallError
from selu_bridge.core.limits import Limits
from selu_bridge.core.masking import MASK, Mask
from selu_bridge.core.remedies import remedy
from selu_bridge.core.shares import QueueLimit
from selu_bridge.core.threads import offload_if_large
from selu_bridge.egress.traffic import Traffic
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
        if call.hook:
            return await checked_answer(call, call.hook, result, self._schemas, self._limits)
        if not (tool := call.tool):
            return result
        if call.installed.capability.manifest.bridge.notify:
            result = await offload_if_large(len(result.json), lambda: _without_mail(call, result))
        # An MCP server's schema knows nothing of the files that we add to its result.
        if call.installed.capability.manifest.is_mcp and "files" in call.meta:
            return result
        if warning := await self._schemas.result(call.tenant, call.request, tool, result):
            _warn(call, warning)
        return result

    async def check(self, call: Call) -> tuple[dict[str, str], Launch, Invocation]:
        """Raises any error that the call would get before it reached a container.

        Returns its credentials and what `_prepare` does. The arguments may have been coerced.
        """
        capability, tool = call.installed.capability, call.tool
        with self._waiting_for_checks.waiting(call.person, capability.id):
            checks.check_identity(call.request, call.installed, tool)
            if tool or not call.is_temporary:
                checks.check_grants(capability, call.grants)
            if tool:
                call.request, call.arguments = await self._schemas.arguments(
                    call.tenant, call.request, tool, call.arguments
                )
            credentials = _credentials(call)
            call.mask = Mask(credentials.values())
            return credentials, *await self._prepare(call, credentials)

    async def start(self, call: Call) -> None:
        """Starts the container that the call would get, and calls nothing."""
        capability = call.installed.capability
        if call.tool:
            checks.check_identity(call.request, call.installed, call.tool)
        checks.check_grants(capability, call.grants)
        credentials = checks.credentials_for(capability, call.request, only_system=True)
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
                to_folder = call.tool is not None and call.tool.spec.bridge.attachments
                if has_attachments := "attachments" in request.arguments and not call.hook:
                    attachments = await artifacts.find_attachments(
                        request.arguments, request.files, files()
                    )
                if call.on_accepted:
                    self._pool.queue.require_room(call.person, capability.id)
                    call.on_accepted()
                asked_at = time.time()
                try:
                    worker = await lease.enter_async_context(
                        self._pool.lease(launch, call.person, seconds)
                    )
                except CallError as error:
                    keep_start_log(self._history, call, launch.owner, error, asked_at)
                    raise
            await lease.enter_async_context(keeping_log(self._history, call, worker))
            await self._assign(call, worker, launch, credentials)
            with worker.instance.gateway.watch() as traffic:
                try:
                    await worker.run_start_hook(invocation, seconds)
                    if has_attachments and (attachments or to_folder):
                        send = artifacts.put_in_folder if to_folder else artifacts.send_attachments
                        sent = await send(request.arguments, attachments, worker, seconds)
                        invocation = replace(invocation, arguments=jsontext.encode(sent))
                    if entry:
                        await self._open_calls.hand_over(entry)
                    result = await worker.invoke(invocation, seconds)
                finally:
                    self._history.add_refusals(launch.owner, *_record_hosts(call, traffic))
            # Within the lease, because only this container knows the files' ids.
            if not call.hook and (found := artifacts.artifacts_in(result.value)):
                call.meta["files"] = await artifacts.collect_artifacts(
                    found, result.files, worker, files(), call.mask, seconds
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
        if call.is_temporary and call.hook:
            owner = replace(owner, user=request.person, session=f"hook-{secrets.token_hex(8)}")
        elif call.is_temporary or not capability.manifest.is_shared:
            thread = f"/{request.thread}" if capability.isolates_threads and request.thread else ""
            owner = replace(owner, user=request.person, session=request.session + thread)
        settings = await self._schemas.settings(call.tenant, request, capability)
        config = credentials | settings | checks.site_values(capability, request, site_url)
        launch = Launch(
            capability,
            owner,
            call.installed.image_id,
            self._access.policy(capability, grants, site_url),
            config=capability.in_environment(config),
            is_temporary=call.is_temporary,
        )
        invocation = Invocation(
            capability_id=capability.id,
            tool=call.function,
            arguments=call.arguments,
            config=config,
            session=request.session,
            thread=request.thread or "",
            pseudonym=_pseudonym(request.site, owner.installation, request.person),
            is_listing=call.is_listing,
            digest=call.tool.spec.bridge.digest if call.tool and not call.hook else None,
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


def _credentials(call: Call) -> dict[str, str]:
    capability, hook = call.installed.capability, call.hook
    if hook and hook.kind == "check_settings":
        return {}
    # `prepare` is given none, but a call that lacks one should be refused before its approval.
    credentials = checks.credentials_for(capability, call.request, only_system=call.tool is None)
    return credentials if hook is None or hook.gets_credentials else {}


def _without_mail(call: Call, result: Result) -> Result:
    """Moves the mail that the tool asks for from its result to `meta`, if it may send any."""
    if not isinstance(result.value, dict) or mail.KEY not in result.value:
        return result
    if not call.writes or not call.grants.notify:
        _warn(call, "No mail is sent. That needs a tool that writes, and the grant notify.")
    else:
        try:
            call.meta[mail.KEY] = mail.requested_in(result.value)
        except CallError as error:
            _warn(call, f"No mail is sent. {error}")
    return Result.of({key: value for key, value in result.value.items() if key != mail.KEY})


def _warn(call: Call, warning: str) -> None:
    log.warning("%s: %s", call.tool.ability if call.tool else call.function, warning)
    call.meta.setdefault("warnings", []).append(warning)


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
        advice = remedy(
            "An administrator can add a host on Selu Bridge's Capabilities screen.",
            call="List a host under network.hosts in its manifest, with the mode allowlist.",
        )
        call.notices.append(
            f"The tool was not allowed to reach {', '.join(unlisted[:5])}. {advice}"
        )
    if private:
        advice = remedy(
            "the sidecar's operator must give selu-bridge serve --private-host with it.",
            call=f"you must give --private-host {private[0]}.",
        )
        call.notices.append(
            f"The tool was not allowed to reach {', '.join(private[:5])}, at a private address. "
            "That needs the host among the capability's listed hosts, even in mode any, and "
            f"{advice}"
        )
    return refused, private


def _masked(call: Call, result: Result) -> Result:
    """Masks the result, and adds the notices to the answer."""
    if call.mask.may_be_in(result.json):
        hide = call.mask.definitions if call.is_listing else call.mask.value
        masked = hide(result.value)
        if masked != result.value:
            result = Result.of(masked)
            call.notices.append(_MASKED)
    if call.notices:
        call.meta["notice"] = " ".join(call.notices)
    return result

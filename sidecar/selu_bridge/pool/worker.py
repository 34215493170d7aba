"""Sends calls to one running container, and decides what their failures mean."""

import asyncio
import contextlib
import logging
import time
from collections.abc import AsyncIterator
from dataclasses import replace

from selu_bridge.core.errors import CallError, ToolCrashError
from selu_bridge.core.limits import Limits
from selu_bridge.core.remedies import remedy
from selu_bridge.core.threads import offload_if_large
from selu_bridge.pool.container_secrets import ContainerSecrets
from selu_bridge.pool.history import CallLog, History, LogReport
from selu_bridge.pool.overlaps import LOG_DELAY_SECONDS, Overlaps, Span
from selu_bridge.pool.readiness import await_ready
from selu_bridge.protocols import base as protocol
from selu_bridge.protocols.base import Invocation, ToolClient, Upload
from selu_bridge.protocols.results import Result, read_result, result_too_large
from selu_bridge.runtimes.base import Instance, NotReady, RuntimeFault
from selu_bridge.runtimes.launch import Launch
from selu_bridge.runtimes.replicated import TransferableInstance

log = logging.getLogger(__name__)

# The engine may report a container as running for this long after it has died.
_EXIT_NOTICE_SECONDS = 4
_STOP_HOOK_SECONDS = 10
# For requests to the engine whose answer is only displayed.
STATUS_TIMEOUT_SECONDS = 3
_LOG_CHARACTERS = 16_000
_CALL_LOG_CHARACTERS = 8_000
_NOT_READY = "did not become ready"
_ENGINE_LOST = "was lost along with its engine"


class Worker:
    """A started instance together with the client that talks to it."""

    def __init__(
        self,
        launch: Launch,
        instance: Instance,
        client: ToolClient,
        limits: Limits,
        history: History,
    ) -> None:
        self.instance = instance
        self._transferable = instance if isinstance(instance, TransferableInstance) else None
        self.was_taken_over = bool(self._transferable and self._transferable.was_running)
        self.started_at = int(time.time())
        self.has_saved_log = False
        self._history = history
        self._failure: str | None = None
        # Once true, the pool replaces it.
        self.is_unusable = False
        # How it died, unless we stopped it.
        self.crash: str | None = None
        # A message that tells its first caller that their earlier container's state is gone.
        self.notice: str | None = None
        at_start = [instance.gateway.secret, *launch.secrets]
        self.credentials = ContainerSecrets(at_start, is_shared=launch.owner.user is None)
        # Only the replica that started it knew which credentials it was given.
        self.credentials.may_hold_unknown_secrets = self.was_taken_over
        self.launch = launch
        self.overlaps = Overlaps()
        self._id = launch.capability.id
        self._limits = limits
        self._client = client
        self._last_invocation: Invocation | None = None
        self._abort_reason: CallError | None = None
        self._removal: asyncio.Task[None] | None = None
        self._in_flight = 0
        self._last_busy = 0.0

    async def await_ready(self) -> None:
        """Waits until the container can take calls. If it never can, removes it and raises."""
        try:
            with self.instance.gateway.watch() as traffic:
                await await_ready(self._id, self.instance, self._client, self._limits.start_seconds)
            await self.instance.settle()
        except BaseException as error:
            self._failure = _NOT_READY
            # The owner can grant a host that it needs for its start.
            refused = [await self.credentials.for_log(host) for host in traffic.refused]
            self._history.add_refusals(self.launch.owner, refused, traffic.private)
            await self._log_output()
            await self.stop()
            if isinstance(error, NotReady):
                cause = await self.credentials.for_log(str(error))
                advice = remedy("See the sidecar's log.", call="Any output of it is above.")
                raise NotReady(f"{cause} {advice}") from None
            raise
        log.info("%s %s", "Took over" if self.was_taken_over else "Started", self._id)

    def was_busy_since(self, moment: float) -> bool:
        return self._in_flight > 0 or self._last_busy > moment

    @property
    def is_connected(self) -> bool:
        return not self.is_unusable and self._client.is_connected

    async def is_reachable(self) -> bool:
        """Checks before a call, while a dead container can still be replaced safely."""
        if self.is_unusable:
            return False
        if self._client.is_connected:
            return True
        # Reconnects only if the container is alive, as another may have a dead one's address.
        ending = await self._ending(0)
        if ending is None and await self._client.reconnect(2):
            return True
        self._record_death(ending or "stopped listening")
        await self._log_output()
        return False

    async def run_start_hook(self, invocation: Invocation, seconds: float) -> None:
        """Runs the start hook before the first call, and keeps the config for the stop hook."""
        hooks = self.launch.capability.manifest.bridge.hooks
        if self.launch.is_temporary or not (hooks.start or hooks.stop):
            return
        if self._last_invocation is None and hooks.start and not self.was_taken_over:
            try:
                await self.invoke(replace(invocation, tool=hooks.start, arguments=b"{}"), seconds)
            except CallError as error:
                self.is_unusable = True
                message = f"The start hook of {self._id} failed. {error}"
                raise CallError("container_failed", message) from error
        self._last_invocation = invocation

    async def invoke(self, invocation: Invocation, seconds: float) -> Result:
        """Runs a tool or a hook, or lists the tools."""
        send = self._client.list_tools if invocation.is_listing else self._client.invoke
        async with self._request(seconds):
            reply = await send(invocation, seconds)
        return await offload_if_large(len(reply.result), lambda: read_result(reply, self._limits))

    async def upload(self, upload: Upload, seconds: float) -> str:
        async with self._request(seconds):
            return await self._client.upload(upload, seconds)

    async def download(self, artifact_id: str, seconds: float) -> AsyncIterator[bytes]:
        async with self._request(seconds):
            async for data in self._client.download(artifact_id, seconds):
                yield data

    @contextlib.asynccontextmanager
    async def _request(self, seconds: float) -> AsyncIterator[None]:
        """Counts a request as in flight, and turns its failure into a CallError."""
        self._in_flight += 1
        try:
            yield
        except protocol.ClientError as error:
            raise await self._handle(error, seconds) from error
        finally:
            self._in_flight -= 1
            self._last_busy = time.monotonic()

    async def _handle(self, error: protocol.ClientError, seconds: float) -> CallError:
        """Decides whether the container is still usable, and what the caller is told."""
        if reason := self._abort_reason:
            return CallError(reason.code, f"{reason} The tool was stopped.", "maybe")
        if isinstance(error, protocol.RequestCrashedError):
            return ToolCrashError(str(error), error.ran)
        if isinstance(error, protocol.RequestFailedError):
            return CallError("tool_error", str(error), error.ran)
        if isinstance(error, protocol.ToolChangedError):
            return CallError("stale_pin", str(error))
        if isinstance(error, protocol.ResultTooLargeError):
            return result_too_large(self._limits)
        self.is_unusable = True
        if isinstance(error, protocol.TimedOutError):
            # The tool may still be working, and only removing its container stops it.
            self._failure = f"gave no answer within its limit of {seconds:g} s"
            return CallError("timeout", self._failure_message(self._failure), "maybe")
        ending = str(error) or await self._ending(_EXIT_NOTICE_SECONDS) or "dropped the connection"
        self._record_death(ending)
        await self._log_output()
        return CallError(
            "container_failed", self._failure_message(f"{ending} in mid-call"), "maybe"
        )

    def _record_death(self, ending: str) -> None:
        self.is_unusable = True
        if ending != _ENGINE_LOST and not self._abort_reason:
            self.crash = f"{self._id} {ending}."

    def _failure_message(self, what: str) -> str:
        is_own = self.launch.owner.session is not None
        return f"{self._id} {what}{', and its state in memory is gone' if is_own else ''}."

    async def _ending(self, timeout: float) -> str | None:
        """How the container ended, or None if it still runs after `timeout`."""
        deadline = time.monotonic() + timeout
        try:
            while (ending := await self.instance.ending()) is None and time.monotonic() < deadline:
                await asyncio.sleep(0.05)
        except RuntimeFault:
            return _ENGINE_LOST
        return ending

    async def recent_log(self) -> LogReport:
        text = ending = None
        with contextlib.suppress(RuntimeFault, TimeoutError):
            async with asyncio.timeout(STATUS_TIMEOUT_SECONDS):
                ending = await self.instance.ending()
                text = await self.instance.log_tail()
        return LogReport(
            user=self.launch.owner.user or None,
            started_at=self.started_at,
            failure=ending or self._failure,
            text=await self._masked(text, _LOG_CHARACTERS),
            was_ready=self._failure != _NOT_READY,
        )

    async def log_of(self, span: Span) -> CallLog:
        """What it has printed since a call began. The call must still hold its lease."""
        await asyncio.sleep(LOG_DELAY_SECONDS)
        text = None
        with contextlib.suppress(RuntimeFault, TimeoutError):
            async with asyncio.timeout(STATUS_TIMEOUT_SECONDS):
                text = await self.instance.log_tail(span.began)
        text = await self._masked(text, _CALL_LOG_CHARACTERS)
        return CallLog(text=text, overlapped=bool(span.others))

    async def _masked(self, text: str | None, most_characters: int) -> str | None:
        if text is None or self.credentials.may_hold_unknown_secrets:
            return None
        # Masked before it is cut, since half of a secret would not be recognised.
        return (await self.credentials.for_log(text))[-most_characters:]

    async def _log_output(self) -> None:
        with contextlib.suppress(RuntimeFault):
            output = await self.credentials.for_log(await self.instance.log_tail())
            log.warning("%s failed. Its last output:\n%s", self._id, output.rstrip() or "(none)")

    async def abort(self, reason: CallError) -> None:
        """Stops the container at once. Calls in flight fail with `reason`."""
        self.is_unusable, self._abort_reason = True, reason
        await self._remove()

    async def stop(self) -> None:
        """Hands the container to another replica, or else runs its stop hook and removes it."""
        is_healthy = not (
            self.is_unusable or self._failure or self._in_flight or self.launch.is_temporary
        )
        if is_healthy and self._transferable and await self._transferable.hand_over():
            self.is_unusable = True
            await self._client.close()
            return
        hook = self.launch.capability.manifest.bridge.hooks.stop
        if hook and self._last_invocation and not self._in_flight and await self.is_reachable():
            try:
                last = replace(self._last_invocation, tool=hook, arguments=b"{}")
                await self.invoke(last, _STOP_HOOK_SECONDS)
            except CallError as error:
                cause = await self.credentials.for_log(str(error))
                log.warning("The stop hook of %s failed: %s", self._id, cause)
        self.is_unusable = True
        await self._remove()
        await self._client.close()

    async def _remove(self) -> None:
        """Removes the container only once, because its successor will have the same name."""
        self._removal = self._removal or asyncio.create_task(self._stop_instance())
        await asyncio.shield(self._removal)

    async def _stop_instance(self) -> None:
        last = await self.recent_log()
        last.ended_at, self.has_saved_log = int(time.time()), True
        self._history.add_log(self.launch.owner, last)
        try:
            await self.instance.stop()
        except RuntimeFault as fault:
            log.warning("Could not remove a container of %s: %s", self._id, fault)

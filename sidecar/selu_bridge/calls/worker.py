"""Talks to one container, and says what a failure means."""

import asyncio
import contextlib
import logging
import time
from collections.abc import AsyncIterator
from dataclasses import replace

import grpc
from google.protobuf.message import DecodeError

from selu_bridge.calls.effort import sized
from selu_bridge.calls.entrusted import Entrusted
from selu_bridge.calls.files import StoredFile
from selu_bridge.calls.recent import Recent
from selu_bridge.calls.reports import LogReport
from selu_bridge.calls.startup import await_ready
from selu_bridge.errors import CallError
from selu_bridge.limits import Limits
from selu_bridge.runtimes.base import Instance, NotReady, Runtime, RuntimeFault
from selu_bridge.runtimes.launch import Launch
from selu_bridge.wire.client import Client
from selu_bridge.wire.results import Result, read_result, result_too_large
from selu_bridge.wire.variants import Invocation, Upload, WireError

log = logging.getLogger(__name__)

# The engine goes on calling a container running for a moment after it has died.
_EXIT_NOTICE_SECONDS = 4
_STOP_HOOK_SECONDS = 10
# For a question to the engine whose answer is only shown.
LOOK_SECONDS = 3
_LOG_CHARACTERS = 16_000
_ENGINE_LOST = "was lost along with its engine"


class Worker:
    def __init__(self, launch: Launch, instance: Instance, limits: Limits, recent: Recent) -> None:
        self.instance = instance
        self.started_at = int(time.time())
        self.has_left_log = False
        self._recent = recent
        self._failure: str | None = None
        # Set when it must take no further call.
        self.is_spent = False
        # How it died, if it did so unasked.
        self.crash: str | None = None
        # For its first caller.
        self.notice: str | None = None
        at_start = [instance.gateway.secret, *launch.secrets.values()]
        self.credentials = Entrusted(at_start, is_shared=launch.owner.user is None)
        # Only the replica that started it knew what it has been given.
        self.credentials.has_forgotten = instance.was_running
        self.launch = launch
        self._id = launch.capability.id
        self._limits = limits
        self._client = Client(instance.host, instance.port, limits.max_json_bytes)
        self._latest: Invocation | None = None
        self._abort_reason: CallError | None = None
        self._removal: asyncio.Task[None] | None = None
        self._in_flight = 0
        self._last_busy = 0.0

    @classmethod
    async def start(
        cls, runtime: Runtime, launch: Launch, limits: Limits, recent: Recent
    ) -> "Worker":
        worker = cls(launch, await runtime.start(launch), limits, recent)
        try:
            await await_ready(worker._id, worker.instance, worker._client, limits.start_seconds)
            await worker.instance.settle()
        except BaseException as error:
            worker._failure = "did not become ready"
            await worker._log_output()
            await worker.stop()
            if isinstance(error, NotReady):
                raise NotReady(f"{error} See the sidecar's log.") from error
            raise
        verb = "Took over" if worker.instance.was_running else "Started"
        log.info("%s %s", verb, launch.capability.id)
        return worker

    def was_busy_since(self, moment: float) -> bool:
        return self._in_flight > 0 or self._last_busy > moment

    @property
    def is_connected(self) -> bool:
        return not self.is_spent and self._client.is_connected

    async def is_reachable(self) -> bool:
        """Asked before each call, because afterwards a failure can only mean "maybe"."""
        if self.is_spent:
            return False
        if self._client.is_connected:
            return True
        # Only a container that is known to be alive may be dialled again: its address is reused.
        ending = await self._ending(0)
        if ending is None and await self._client.reconnect(2):
            return True
        self._note_death(ending or "stopped listening")
        await self._log_output()
        return False

    async def prepare(self, invocation: Invocation, seconds: float) -> None:
        """Runs the start hook before the first call. Hooks get the nearest call's config."""
        hooks = self.launch.capability.manifest.bridge.hooks
        if self.launch.is_throwaway or not (hooks.start or hooks.stop):
            return
        if self._latest is None and hooks.start and not self.instance.was_running:
            try:
                await self.invoke(replace(invocation, tool=hooks.start, arguments=b"{}"), seconds)
            except CallError as error:
                self.is_spent = True
                message = f"The start hook of {self._id} failed. {error}"
                raise CallError("container_failed", message) from error
        self._latest = invocation

    async def invoke(self, invocation: Invocation, seconds: float) -> Result:
        async with self._talking(seconds):
            data, error = await self._client.contract.invoke(invocation, seconds)
        return await sized(len(data), lambda: read_result(data, error, self._limits))

    async def upload(self, file: StoredFile, seconds: float) -> str:
        try:
            async with file.opened() as chunks, self._talking(seconds):
                upload = Upload(file.filename, file.mime_type, chunks)
                return await self._client.contract.upload(upload, seconds)
        except CallError as error:
            message = f"{self._id} did not take {file.filename}. {error}"
            raise CallError(error.code, message) from error

    async def download(self, artifact_id: str, seconds: float) -> AsyncIterator[bytes]:
        async with self._talking(seconds):
            async for data in self._client.contract.download(artifact_id, seconds):
                yield data

    @contextlib.asynccontextmanager
    async def _talking(self, seconds: float) -> AsyncIterator[None]:
        self._in_flight += 1
        try:
            yield
        except grpc.aio.AioRpcError as error:
            raise await self._explain(error, seconds) from error
        except WireError as error:
            raise CallError("tool_error", str(error), "yes") from error
        except DecodeError as error:
            message = f"The answer of {self._id} does not follow proto/capability.proto."
            raise CallError("tool_error", message, "maybe") from error
        finally:
            self._in_flight -= 1
            self._last_busy = time.monotonic()

    async def _explain(self, error: grpc.aio.AioRpcError, seconds: float) -> CallError:
        code, details = error.code(), error.details() or ""
        if reason := self._abort_reason:
            return CallError(reason.code, f"{reason} The tool was stopped.", "maybe")
        if code == grpc.StatusCode.DEADLINE_EXCEEDED:
            # A deadline does not stop the handler; only removing the container does.
            self.is_spent = True
            what = self._failure = f"gave no answer within its limit of {seconds:g} s"
            return CallError("timeout", self._lost(what), "maybe")
        if code == grpc.StatusCode.RESOURCE_EXHAUSTED and self._client.refused_result(details):
            return result_too_large(self._limits)
        failure = f"The tool failed with {code.name}: {details}"
        if code not in (grpc.StatusCode.UNAVAILABLE, grpc.StatusCode.CANCELLED):
            return CallError("tool_error", failure, "yes")
        # A tool can send these two codes itself, and then it is still there to answer.
        if self._client.is_connected and await self._client.why_unready(1) is None:
            return CallError("tool_error", failure, "maybe")
        self.is_spent = True
        ending = await self._ending(_EXIT_NOTICE_SECONDS) or "dropped the connection"
        self._note_death(ending)
        await self._log_output()
        return CallError("container_failed", self._lost(f"{ending} in mid-call"), "maybe")

    def _note_death(self, ending: str) -> None:
        self.is_spent = True
        if ending != _ENGINE_LOST and not self._abort_reason:
            self.crash = f"{self._id} {ending}."

    def _lost(self, what: str) -> str:
        is_own = self.launch.owner.session is not None
        return f"{self._id} {what}{', and its state in memory is gone' if is_own else ''}."

    async def _ending(self, patience: float) -> str | None:
        deadline = time.monotonic() + patience
        try:
            while (ending := await self.instance.ending()) is None and time.monotonic() < deadline:
                await asyncio.sleep(0.05)
        except RuntimeFault:
            return _ENGINE_LOST
        return ending

    async def recent_log(self) -> LogReport:
        text = ending = None
        with contextlib.suppress(RuntimeFault, TimeoutError):
            async with asyncio.timeout(LOOK_SECONDS):
                ending = await self.instance.ending()
                text = await self.instance.log_tail()
        if text is not None:
            # Masked before it is cut, or half of a value could be left.
            text = (await self.credentials.for_log(text))[-_LOG_CHARACTERS:]
        return LogReport(
            user=self.launch.owner.user or None,
            started_at=self.started_at,
            failure=ending or self._failure,
            text=None if self.credentials.has_forgotten else text,
        )

    async def _log_output(self) -> None:
        with contextlib.suppress(RuntimeFault):
            output = await self.credentials.for_log(await self.instance.log_tail())
            log.warning("%s failed. Its last output:\n%s", self._id, output.rstrip() or "(none)")

    async def abort(self, reason: CallError) -> None:
        """Stops it under the calls in flight, which are given the reason."""
        self.is_spent, self._abort_reason = True, reason
        await self._remove()

    async def stop(self) -> None:
        is_sound = not (
            self.is_spent or self._failure or self._in_flight or self.launch.is_throwaway
        )
        if is_sound and await self.instance.hand_over():
            self.is_spent = True
            await self._client.close()
            return
        hook = self.launch.capability.manifest.bridge.hooks.stop
        if hook and self._latest and not self._in_flight and await self.is_reachable():
            try:
                last = replace(self._latest, tool=hook, arguments=b"{}")
                await self.invoke(last, _STOP_HOOK_SECONDS)
            except CallError as error:
                cause = await self.credentials.for_log(str(error))
                log.warning("The stop hook of %s failed: %s", self._id, cause)
        self.is_spent = True
        await self._remove()
        await self._client.close()

    async def _remove(self) -> None:
        """Once only: a second removal could hit the successor, which has the same name."""
        self._removal = self._removal or asyncio.create_task(self._stop_instance())
        await asyncio.shield(self._removal)

    async def _stop_instance(self) -> None:
        last = await self.recent_log()
        last.ended_at, self.has_left_log = int(time.time()), True
        self._recent.note_log(self.launch.owner, last)
        try:
            await self.instance.stop()
        except RuntimeFault as fault:
            log.warning("Could not remove a container of %s: %s", self._id, fault)

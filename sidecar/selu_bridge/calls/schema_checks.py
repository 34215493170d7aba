"""Checks a call's arguments, settings and result against their schemas, without stalling others.

A small valid value under a plain schema is accepted at once. Any other goes to a worker process
with a deadline. Users take turns there, and no user or tenant can occupy every worker.
"""

import asyncio
from collections.abc import Hashable
from concurrent.futures import ThreadPoolExecutor
from weakref import WeakValueDictionary

from selu_bridge.calls.request import CallRequest
from selu_bridge.core import jsontext
from selu_bridge.core.errors import CallError
from selu_bridge.core.limits import Limits
from selu_bridge.core.remedies import remedy
from selu_bridge.core.threads import offload_if_large
from selu_bridge.manifests.capability import Capability, Tool
from selu_bridge.manifests.settings import as_config
from selu_bridge.protocols.results import Result
from selu_bridge.schemas.admission import Schema
from selu_bridge.schemas.worker import Answer, SchemaWorker, WorkerError

WORKERS = 4
WORKERS_PER_TENANT = 3
WAIT_SECONDS = 20
IDLE_SECONDS = 60


class SchemaChecks:
    """Owns the worker processes. There is none until one is needed, and an idle one ends."""

    def __init__(self, limits: Limits) -> None:
        self._limits = limits
        # The last one is used first, so that an ordinary load needs one process.
        self._free = [SchemaWorker(limits) for _ in range(WORKERS)]
        self._any_free = asyncio.Semaphore(WORKERS)
        self._shares: WeakValueDictionary[Hashable, asyncio.Semaphore] = WeakValueDictionary()
        # A thread for each worker, which also keeps a worker's jobs in order.
        self._threads = {worker: ThreadPoolExecutor(1, "schemas") for worker in self._free}
        self._idle_timers: dict[SchemaWorker, asyncio.TimerHandle] = {}

    async def arguments(
        self, tenant: str, request: CallRequest, tool: Tool, encoded: bytes
    ) -> tuple[CallRequest, bytes]:
        """Returns the request and its arguments as the tool gets them: "2" may have become 2."""
        schema = tool.arguments
        is_valid = schema.accepts_at_once(request.arguments, len(encoded))
        if is_valid and not schema.may_convert(encoded):
            return request, encoded
        answer = await self._ask(tenant, request, schema, encoded, "arguments", converts=True)
        if complaints := self._complaints(answer, "arguments"):
            raise CallError("invalid_arguments", f"Invalid arguments. {complaints}")
        if answer.converted is None:
            return request, encoded
        encoded = await offload_if_large(len(encoded), lambda: jsontext.encode(answer.converted))
        return request.model_copy(update={"arguments": answer.converted}), encoded

    async def settings(
        self, tenant: str, request: CallRequest, capability: Capability
    ) -> dict[str, str]:
        """Returns the declared settings in the request, completed with their defaults."""
        schema, values = capability.settings.rules, capability.settings.values(request.config)
        encoded = jsontext.encode_result(values)
        if not schema.accepts_at_once(values, len(encoded)):
            answer = await self._ask(tenant, request, schema, encoded, "settings")
            if complaints := self._complaints(answer, "settings"):
                advice = remedy(
                    "An administrator must correct this capability's settings.",
                    call="Correct its settings with --config NAME=VALUE.",
                )
                raise CallError("invalid_settings", f"{advice} {complaints}")
        return as_config(values)

    async def result(
        self, tenant: str, request: CallRequest, tool: Tool, result: Result
    ) -> str | None:
        """Returns a warning if the result breaks the tool's output schema, or was not checked."""
        if tool.result is None or tool.result.accepts_at_once(result.value, len(result.json)):
            return None
        unchecked = "The tool ran, but its result was not checked against its output schema."
        try:
            answer = await self._ask(tenant, request, tool.result, result.json, "result")
        except CallError as error:
            return f"{unchecked} {error}"
        if answer.complaints is None:
            return f"{unchecked} That {self._too_costly}."
        complaints = " ".join(answer.complaints)
        return f"The tool ran, but broke its output schema. {complaints}" if complaints else None

    async def close(self) -> None:
        for worker, thread in self._threads.items():
            worker.kill()
            await asyncio.wrap_future(thread.submit(worker.close))
        for timer in self._idle_timers.values():
            timer.cancel()

    @property
    def _too_costly(self) -> str:
        return f"takes over {self._limits.describe('check_seconds', 's')}, or too much memory"

    def _complaints(self, answer: Answer, whole: str) -> str:
        if answer.complaints is None:
            return f"Checking the {whole} {self._too_costly}. Use shorter text or fewer values."
        return " ".join(answer.complaints)

    async def _ask(
        self,
        tenant: str,
        request: CallRequest,
        schema: Schema,
        value: bytes,
        whole: str,
        converts: bool = False,
    ) -> Answer:
        # Each queue is served in order, and a user has one place in it. So users take turns.
        user = self._shares.setdefault((tenant, request.site, request.person), asyncio.Semaphore())
        share = self._shares.setdefault(tenant, asyncio.Semaphore(WORKERS_PER_TENANT))
        try:
            async with asyncio.timeout(WAIT_SECONDS) as waiting, user, share, self._any_free:
                waiting.reschedule(None)
                return await self._in_worker(schema.text, value, whole, converts)
        except TimeoutError:
            raise CallError("overloaded", "Too many costly checks are waiting.") from None
        except WorkerError as error:
            raise CallError("internal_error", str(error)) from error

    async def _in_worker(self, schema: bytes, value: bytes, whole: str, converts: bool) -> Answer:
        loop, worker = asyncio.get_running_loop(), self._free.pop()
        thread = self._threads[worker]
        if timer := self._idle_timers.get(worker):
            timer.cancel()
        try:
            return await loop.run_in_executor(thread, worker.ask, schema, value, whole, converts)
        except asyncio.CancelledError:
            worker.kill()
            thread.submit(worker.close)
            raise
        finally:
            self._idle_timers[worker] = loop.call_later(IDLE_SECONDS, thread.submit, worker.close)
            self._free.append(worker)

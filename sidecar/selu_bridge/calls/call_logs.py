"""Keeps what a container printed during a call that broke. A call that works reads no log."""

from collections.abc import AsyncIterator
from contextlib import asynccontextmanager

from selu_bridge.calls.call import Call
from selu_bridge.core.errors import CallError, ToolCrashError
from selu_bridge.pool.history import CallLog, History
from selu_bridge.pool.worker import Worker
from selu_bridge.runtimes.launch import Owner


@asynccontextmanager
async def keeping_log(history: History, call: Call, worker: Worker) -> AsyncIterator[None]:
    """Goes inside the lease, because a container that died or timed out is removed after it."""
    with worker.overlaps.span(call.person.user) as span:
        try:
            yield
        except CallError as error:
            if has_crashed := isinstance(error, ToolCrashError):
                call.meta["crashed"] = True
            if call.entry and (has_crashed or error.code in ("container_failed", "timeout")):
                log = await worker.log_of(span)
                _keep(history, call, worker.launch.owner, log, span.others)
            raise


def keep_start_log(
    history: History, call: Call, owner: Owner, error: CallError, asked_at: float
) -> None:
    """For a call that got no container: keeps the output of the one that failed to start."""
    if error.code == "container_failed" and (failed := history.failed_start(owner, asked_at)):
        _keep(history, call, owner, CallLog(text=failed.text, overlapped=False), set())


def _keep(history: History, call: Call, owner: Owner, log: CallLog, others: set[str]) -> None:
    if call.entry and not call.entry.is_erased:
        history.add_call_log(owner, call.entry.call_id, log, {call.person.user, *others})

"""Logs each call that has ended, and counts it for Prometheus."""

import asyncio
import logging

from prometheus_client import CollectorRegistry, Counter, Gauge, Histogram, ProcessCollector

from selu_bridge.calls.call import Call
from selu_bridge.calls.open_calls import OpenCalls
from selu_bridge.calls.outcome import Outcome
from selu_bridge.core.jsontext import JsonObject
from selu_bridge.operations.disk import DiskCheck
from selu_bridge.operations.reports import TenantBackups
from selu_bridge.pool.pool import Pool

log = logging.getLogger(__name__)

_SECONDS = (0.005, 0.025, 0.1, 0.25, 1, 2.5, 10, 30, 120)
# The batch is written after this delay, so that logging does not slow an answer.
_DELAY_SECONDS = 0.05
_LINE = "%(capability)s %(tool)s: %(outcome)s in %(duration_ms)d ms, call %(call_id)s"


class CallMetrics:
    """Collects calls, and logs and counts them in batches."""

    def __init__(self, pool: Pool, open_calls: OpenCalls, disk: DiskCheck) -> None:
        self._open = open_calls
        self._pool = pool
        self._unwritten: list[JsonObject] = []
        self._registry = registry = CollectorRegistry()
        ProcessCollector(registry=registry)
        # Site and tool are no labels, because a caller could make up any number of them.
        labels = ["tenant", "capability"]
        self._calls = Counter(
            "selu_bridge_calls", "Calls that have ended.", [*labels, "outcome"], registry=registry
        )
        self._seconds = Histogram(
            "selu_bridge_call_seconds", "Their time.", labels, buckets=_SECONDS, registry=registry
        )
        self._containers = Gauge("selu_bridge_containers", "Containers.", labels, registry=registry)
        self._open_calls = Gauge(
            "selu_bridge_open_calls", "Calls that run or wait.", labels, registry=registry
        )
        full = Gauge("selu_bridge_storage_full", "1 if the state disk is full.", registry=registry)
        full.set_function(lambda: disk.is_full)
        self._backed_up_at = Gauge(
            "selu_bridge_backup_timestamp_seconds", "The last one.", ["tenant"], registry=registry
        )
        self._backup_failed = Gauge(
            "selu_bridge_backup_failed", "1 if the last try failed.", ["tenant"], registry=registry
        )

    def record_backups(self, reports: dict[str, TenantBackups]) -> None:
        self._backed_up_at.clear()
        self._backup_failed.clear()
        for tenant, report in reports.items():
            self._backed_up_at.labels(tenant).set(report.last_at or 0)
            self._backup_failed.labels(tenant).set(report.failure is not None)

    def record(self, call: Call, tool: str, outcome: Outcome, code: str) -> None:
        """Adds a call to the batch. `code` is "ok", or its error's code."""
        if not self._unwritten:
            asyncio.get_running_loop().call_later(_DELAY_SECONDS, self.flush)
        meta, capability = call.meta, call.installed.capability.id
        fields: JsonObject = {k: meta[k] for k in ("call_id", "duration_ms", "hosts") if k in meta}
        fields |= {"tenant": call.tenant, "site": call.request.site, "user": call.request.user}
        fields |= {"capability": capability, "tool": tool, "outcome": code, "ran": outcome.ran}
        self._unwritten.append(fields)

    def flush(self) -> None:
        calls, self._unwritten = self._unwritten, []
        for call in calls:
            labels = (call["tenant"], call["capability"])
            self._calls.labels(*labels, call["outcome"]).inc()
            self._seconds.labels(*labels).observe(call["duration_ms"] / 1000)
            log.info(_LINE, call, extra={"fields": call})

    def collect(self) -> CollectorRegistry:
        self.flush()
        self._containers.clear()
        self._open_calls.clear()
        for slot in self._pool.slots(lambda _: True):
            labels = (slot.launch.owner.tenant, slot.launch.capability.id)
            self._containers.labels(*labels).inc()
            self._open_calls.labels(*labels).set(0)
        for call in self._open:
            self._open_calls.labels(call.person.tenant, call.capability_id).inc()
        return self._registry

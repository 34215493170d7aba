"""What is noted of each call for the operator: a line in the log, and metrics."""

import asyncio
import logging

from prometheus_client import CollectorRegistry, Counter, Gauge, Histogram, ProcessCollector

from selu_bridge.calls.outcome import Outcome
from selu_bridge.calls.pool import Pool
from selu_bridge.calls.runner import Call
from selu_bridge.jsontext import JsonObject

log = logging.getLogger(__name__)

_SECONDS = (0.005, 0.025, 0.1, 0.25, 1, 2.5, 10, 30, 120)
# Calls are noted together, when their answers have left.
_DELAY_SECONDS = 0.05
_LINE = "%(capability)s %(tool)s: %(outcome)s in %(duration_ms)d ms, call %(call_id)s"


class Records:
    def __init__(self, pool: Pool) -> None:
        self._pool = pool
        self._unwritten: list[JsonObject] = []
        self._registry = registry = CollectorRegistry()
        ProcessCollector(registry=registry)
        # Not by site or tool: a caller or a dynamic capability could make up any number of those.
        whose = ["tenant", "capability"]
        self._calls = Counter(
            "selu_bridge_calls", "Calls that have ended.", [*whose, "outcome"], registry=registry
        )
        self._seconds = Histogram(
            "selu_bridge_call_seconds", "Their time.", whose, buckets=_SECONDS, registry=registry
        )
        self._containers = Gauge("selu_bridge_containers", "Containers.", whose, registry=registry)
        self._open = Gauge(
            "selu_bridge_open_calls", "Calls that run or wait.", whose, registry=registry
        )

    def note(self, call: Call, tool: str, outcome: Outcome, code: str) -> None:
        """`code` is "ok", or the error's."""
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
            whose = (call["tenant"], call["capability"])
            self._calls.labels(*whose, call["outcome"]).inc()
            self._seconds.labels(*whose).observe(call["duration_ms"] / 1000)
            log.info(_LINE, call, extra={"fields": call})

    def metrics(self) -> CollectorRegistry:
        self.flush()
        self._containers.clear()
        self._open.clear()
        for place in self._pool.places(lambda _: True):
            whose = (place.launch.owner.tenant, place.launch.capability.id)
            self._containers.labels(*whose).inc()
            self._open.labels(*whose).inc(place.calls)
        return self._registry

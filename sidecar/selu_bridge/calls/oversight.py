"""Says what runs, for one tenant."""

import asyncio
import time

from selu_bridge.calls.installed import Installed
from selu_bridge.calls.place import Place
from selu_bridge.calls.pool import Pool
from selu_bridge.calls.recent import Recent
from selu_bridge.calls.reports import CapabilityReport, ContainerReport, LimitsReport, RuntimeReport
from selu_bridge.calls.worker import LOOK_SECONDS
from selu_bridge.limits import Limits
from selu_bridge.runtimes.base import Runtime, RuntimeFault
from selu_bridge.runtimes.launch import Owner

MAX_LIVE_LOGS = 10


class Oversight:
    """Answers promptly whatever the engine does, since it is asked most when that has failed."""

    def __init__(self, runtime: Runtime, pool: Pool, recent: Recent, limits: Limits) -> None:
        self._runtime = runtime
        self._pool = pool
        self._recent = recent
        self._limits = limits
        self._ping: asyncio.Task[str | None] | None = None

    async def runtime(self) -> RuntimeReport:
        # One at a time: each that hangs holds one of the engine's threads.
        if self._ping is None or self._ping.done():
            self._ping = asyncio.create_task(self._why_unreachable())
        try:
            fault = await asyncio.wait_for(asyncio.shield(self._ping), LOOK_SECONDS)
        except TimeoutError:
            fault = f"The container engine gave no answer within {LOOK_SECONDS} s."
        name, warning = self._runtime.name, self._runtime.warning
        return RuntimeReport(
            name=name, isolated=not warning, warning=warning, reachable=not fault, fault=fault
        )

    async def _why_unreachable(self) -> str | None:
        try:
            await self._runtime.ping()
        except RuntimeFault as fault:
            return str(fault)
        return None

    async def containers(
        self, tenant: str, site: str | None, may_ask_engine: bool
    ) -> list[ContainerReport]:
        places = self._pool.places(lambda o: o.tenant == tenant and site in (None, o.site))
        return await _reports(places, may_ask_engine)

    async def containers_of(self, owner: Owner) -> list[ContainerReport]:
        return await _reports(self._places_of(owner), may_ask_engine=True)

    async def capability(self, owner: Owner, installed: Installed) -> CapabilityReport:
        runtime = await self.runtime()
        places = self._places_of(owner)
        used = [place.worker for place in reversed(places) if not place.is_spare]
        workers = [worker for worker in used if worker and not worker.has_left_log]
        containers, logs = await asyncio.gather(
            _reports(places, runtime.reachable),
            asyncio.gather(*(w.recent_log() for w in workers[:MAX_LIVE_LOGS] if runtime.reachable)),
        )
        live = [log for worker, log in zip(workers, logs, strict=False) if not worker.has_left_log]
        manifest = installed.capability.manifest
        return CapabilityReport(
            runtime=runtime,
            limits=LimitsReport(
                memory_mb=manifest.resources.max_memory_mb,
                cpus=manifest.resources.max_cpu_fraction,
                processes=manifest.resources.pids_limit,
                call_seconds=manifest.bridge.timeout_seconds or self._limits.call_seconds,
                calls_at_once=manifest.concurrency,
                idle_seconds=installed.capability.idle_seconds,
                volume_mb=self._limits.max_volume_mb,
            ),
            containers=containers,
            logs=[*live, *self._recent.logs(owner)],
            refused_hosts=self._recent.refused_hosts(owner),
        )

    def _places_of(self, owner: Owner) -> list[Place]:
        return self._pool.places(lambda other: other.whole_site == owner)


async def _reports(places: list[Place], may_ask_engine: bool) -> list[ContainerReport]:
    reports = await asyncio.gather(*(_report(place, may_ask_engine) for place in places))
    return [report for report in reports if report]


async def _report(place: Place, may_ask_engine: bool) -> ContainerReport | None:
    """None for one that has died, which the pool notices only at its next call."""
    report = ContainerReport(
        capability=place.launch.capability.id,
        site=place.launch.owner.site,
        user=place.launch.owner.user or None,
        state="unknown",
        calls=place.calls,
        started_at=place.worker.started_at if place.worker else int(time.time()),
    )
    if not may_ask_engine:
        return report
    try:
        async with asyncio.timeout(LOOK_SECONDS):
            if place.worker and await place.worker.instance.ending():
                return None
    except (RuntimeFault, TimeoutError):
        return report
    if place.is_spare:
        report.state = "spare"
    elif place.worker is None:
        report.state = "starting"
    else:
        report.state = "stopping" if place.retired else "busy" if place.calls else "idle"
    return report

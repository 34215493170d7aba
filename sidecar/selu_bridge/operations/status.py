"""Reports the state of the runtime and of a tenant's containers."""

import asyncio
import time

from selu_bridge.catalog.installed import Installed
from selu_bridge.core.limits import Limits
from selu_bridge.operations import reports
from selu_bridge.pool.history import History
from selu_bridge.pool.pool import Pool
from selu_bridge.pool.slot import Slot
from selu_bridge.pool.worker import STATUS_TIMEOUT_SECONDS
from selu_bridge.runtimes.base import Runtime, RuntimeFault
from selu_bridge.runtimes.launch import Owner

MAX_LIVE_LOGS = 10


class StatusReporter:
    """Builds status reports, with short time-outs so that they work when the engine hangs."""

    def __init__(self, runtime: Runtime, pool: Pool, history: History, limits: Limits) -> None:
        self._runtime = runtime
        self._pool = pool
        self._history = history
        self._limits = limits
        self._ping: asyncio.Task[str | None] | None = None
        # By tenant. The nightly backups keep it current, and without them it stays None.
        self.backups: dict[str, reports.TenantBackups] | None = None

    def backups_of(self, tenant: str, site: str | None) -> reports.BackupReport | None:
        if self.backups is None:
            return None
        return self.backups.get(tenant, reports.TenantBackups()).for_site(site)

    async def runtime(self) -> reports.RuntimeReport:
        # One ping at a time, because each hanging one occupies a thread of the engine's client.
        if self._ping is None or self._ping.done():
            self._ping = asyncio.create_task(self._why_unreachable())
        try:
            fault = await asyncio.wait_for(asyncio.shield(self._ping), STATUS_TIMEOUT_SECONDS)
        except TimeoutError:
            fault = f"The container engine gave no answer within {STATUS_TIMEOUT_SECONDS} s."
        name, warning = self._runtime.name, self._runtime.warning
        return reports.RuntimeReport(
            name=name, isolated=not warning, warning=warning, reachable=not fault, fault=fault
        )

    async def _why_unreachable(self) -> str | None:
        try:
            await self._runtime.ping()
        except RuntimeFault as fault:
            return str(fault)
        return None

    async def containers(
        self, tenant: str, site: str | None, query_engine: bool
    ) -> list[reports.ContainerReport]:
        slots = self._pool.slots(lambda o: o.tenant == tenant and site in (None, o.site))
        return await _reports(slots, query_engine)

    async def containers_of(self, owner: Owner) -> list[reports.ContainerReport]:
        return await _reports(self._slots_of(owner), query_engine=True)

    async def capability(self, owner: Owner, installed: Installed) -> reports.CapabilityReport:
        runtime = await self.runtime()
        slots = self._slots_of(owner)
        used = [slot.worker for slot in reversed(slots) if not slot.is_spare]
        workers = [worker for worker in used if worker and not worker.has_saved_log]
        containers, logs = await asyncio.gather(
            _reports(slots, runtime.reachable),
            asyncio.gather(*(w.recent_log() for w in workers[:MAX_LIVE_LOGS] if runtime.reachable)),
        )
        live = [log for worker, log in zip(workers, logs, strict=False) if not worker.has_saved_log]
        manifest = installed.capability.manifest
        return reports.CapabilityReport(
            runtime=runtime,
            limits=reports.LimitsReport(
                memory_mb=manifest.resources.max_memory_mb,
                cpus=manifest.resources.max_cpu_fraction,
                processes=manifest.resources.pids_limit,
                call_seconds=installed.capability.call_seconds(self._limits),
                calls_at_once=manifest.concurrency,
                idle_seconds=installed.capability.idle_seconds,
                volume_mb=self._limits.max_volume_mb,
            ),
            containers=containers,
            logs=[*live, *self._history.logs(owner)],
            refused_hosts=self._history.refused_hosts(owner),
        )

    def _slots_of(self, owner: Owner) -> list[Slot]:
        return self._pool.slots(lambda other: other.whole_site == owner)


async def _reports(slots: list[Slot], query_engine: bool) -> list[reports.ContainerReport]:
    return list(filter(None, await asyncio.gather(*(_report(s, query_engine) for s in slots))))


async def _report(slot: Slot, query_engine: bool) -> reports.ContainerReport | None:
    """Returns None for a container that has died, which the pool notices only at its next call."""
    report = reports.ContainerReport(
        capability=slot.launch.capability.id,
        site=slot.launch.owner.site,
        user=slot.launch.owner.user or None,
        state="unknown",
        calls=slot.calls,
        started_at=slot.worker.started_at if slot.worker else int(time.time()),
    )
    if not query_engine:
        return report
    try:
        async with asyncio.timeout(STATUS_TIMEOUT_SECONDS):
            if slot.worker and await slot.worker.instance.ending():
                return None
    except (RuntimeFault, TimeoutError):
        return report
    if slot.is_spare:
        report.state = "spare"
    elif slot.worker is None:
        report.state = "starting"
    else:
        report.state = "stopping" if slot.retired else "busy" if slot.calls else "idle"
    return report

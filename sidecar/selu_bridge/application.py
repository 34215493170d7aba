"""Builds the sidecar's parts, connects them, and opens and closes them in order."""

import asyncio
import logging
from collections.abc import Awaitable, Callable, Sequence
from contextlib import AsyncExitStack
from pathlib import Path

from selu_bridge.calls.access import Access
from selu_bridge.calls.discovery import Discovery
from selu_bridge.calls.invoker import Invoker
from selu_bridge.calls.journal import Journal
from selu_bridge.calls.journal_store import JournalStore
from selu_bridge.calls.open_calls import OpenCalls
from selu_bridge.calls.runner import Runner
from selu_bridge.calls.schema_checks import SchemaChecks
from selu_bridge.catalog.registry import Registry
from selu_bridge.catalog.service import CatalogService
from selu_bridge.catalog.versions import Versions
from selu_bridge.core.errors import BridgeError
from selu_bridge.core.limits import Limits
from selu_bridge.operations.control import ContainerControl
from selu_bridge.operations.disk import DiskCheck
from selu_bridge.operations.metrics import CallMetrics
from selu_bridge.operations.status import StatusReporter
from selu_bridge.operations.users import UserRemoval
from selu_bridge.packages.cleanup import remove_unused_if_idle
from selu_bridge.packages.install_jobs import InstallJobs
from selu_bridge.pool.history import History
from selu_bridge.pool.lifecycle import Lifecycle
from selu_bridge.pool.pool import Pool
from selu_bridge.pool.sessions import Sessions
from selu_bridge.protocols.factory import ClientFactory, create_client
from selu_bridge.runtimes.base import Runtime, RuntimeFault
from selu_bridge.runtimes.launch import Launch
from selu_bridge.state.folder import State
from selu_bridge.state.keyring import Keyring
from selu_bridge.storage.site_data import SiteData
from selu_bridge.storage.update_backups import UpdateBackups
from selu_bridge.storage.user_files import Files

log = logging.getLogger(__name__)

_LAST_WRITES_SECONDS = 10
_EXPIRY_INTERVAL_SECONDS = 300
_POLL_SECONDS = 1


class Application:
    """One sidecar. Its public attributes are the parts that routes and commands use."""

    def __init__(
        self,
        folders: Sequence[Path],
        state: State,
        keyring: Keyring,
        runtime: Runtime,
        access: Access,
        limits: Limits,
        journal_store: JournalStore,
        create_client: ClientFactory = create_client,
    ) -> None:
        self.state = state
        self.runtime = runtime
        self.access = access
        self.limits = limits
        self._journal_store = journal_store

        self.history = history = History()
        registry = Registry(folders, state, runtime, limits)
        self._sessions = Sessions(state.folder / "sessions", runtime, limits.workspace_seconds)
        lifecycle = Lifecycle(
            runtime,
            self._sessions,
            limits,
            history,
            state.folder,
            create_client,
            self._before_start,
        )
        self._pool = pool = Pool(lifecycle, registry.is_outdated, limits, keyring.has_tenants)
        self.catalog = CatalogService(registry, pool)
        self.files = Files(state.folder / "files", limits, keyring.has_tenants)
        self.site_data = SiteData(state.folder, runtime, pool, limits)

        self.versions = Versions(self.catalog, state)
        self.update_backups = UpdateBackups(state.folder, registry, self.site_data)
        self.open_calls = open_calls = OpenCalls(self.catalog, keyring)
        self._schemas = SchemaChecks(limits)
        runner = Runner(pool, access, self.files, limits, history, self._schemas, open_calls)
        self.journal = Journal(journal_store, limits.max_waiting)
        self.disk = DiskCheck(state.folder)
        self.metrics = CallMetrics(pool, open_calls, self.disk)
        self.invoker = Invoker(
            self.catalog,
            self.versions,
            runner,
            self.journal,
            open_calls,
            runtime,
            limits,
            self.metrics.record,
        )
        self.discovery = Discovery(registry, runner)

        self.status = StatusReporter(runtime, pool, history, limits)
        self.control = ContainerControl(runtime, pool, runner, open_calls)
        self.users = UserRemoval(
            registry, open_calls, self.journal, pool, self._sessions, history, self.files
        )
        self.installs = InstallJobs(
            state, registry, self.site_data, runtime, access.private_hosts, limits
        )
        self.on_close = AsyncExitStack()
        self._background: list[asyncio.Task[None]] = []

    async def open(self) -> None:
        if self.runtime.warning:
            log.warning("%s", self.runtime.warning)
        await self.runtime.open()
        await self.catalog.reload()
        await self.catalog.refresh_all()
        polls = (self.catalog.refresh_all, self._cancel_revoked, self._check_disk)
        jobs = (self._delete_expired(), *map(_poll, polls))
        self._background = [asyncio.create_task(job) for job in jobs]
        log.info("Capabilities: %s", ", ".join(self.catalog.registry.installed) or "none")

    async def finish_calls(self) -> None:
        await self.journal.drain(self.limits.stop_seconds)

    async def close(self) -> None:
        for task in self._background:
            task.cancel()
        await self._pool.close()
        # Closing the pool has failed the remaining calls, whose outcomes are still being written.
        await self.journal.drain(_LAST_WRITES_SECONDS)
        await self.journal.save_again()
        await self._schemas.close()
        await self.on_close.aclose()
        self.metrics.flush()
        await self._journal_store.close()
        try:
            await self.runtime.close()
        except RuntimeFault as fault:
            log.warning("Containers may be left until the next start: %s", fault)

    async def _before_start(self, launch: Launch) -> None:
        self._pool.require_current(launch)
        await self.update_backups.before_start(launch)

    async def _cancel_revoked(self) -> None:
        self.open_calls.cancel_revoked()

    async def _check_disk(self) -> None:
        await self.disk.refresh()
        await self.journal.save_again()

    async def _delete_expired(self) -> None:
        lifetimes = (self.limits.file_seconds, self.limits.workspace_seconds)
        while True:
            try:
                await asyncio.to_thread(self.files.delete_expired)
                await self._journal_store.delete_expired()
                await self._sessions.delete_expired()
                await asyncio.to_thread(remove_unused_if_idle, self.state)
            except (BridgeError, OSError) as error:
                log.warning("Could not delete what has expired: %s", error)
            await asyncio.sleep(min(_EXPIRY_INTERVAL_SECONDS, *lifetimes))


async def _poll(job: Callable[[], Awaitable[None]]) -> None:
    while True:
        await asyncio.sleep(_POLL_SECONDS)
        try:
            await job()
        except OSError as error:
            log.warning("Cannot read the state folder: %s", error)

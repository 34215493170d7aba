"""Asks running capabilities for their tools when a site syncs."""

import asyncio
import secrets
from collections.abc import Awaitable

from selu_bridge.calls.call import Call
from selu_bridge.calls.request import CallRequest, SyncRequest
from selu_bridge.calls.runner import Runner
from selu_bridge.catalog.installed import Installed
from selu_bridge.catalog.registry import Registry
from selu_bridge.core.errors import BridgeError, CallError
from selu_bridge.manifests.parsing.problems import Problem
from selu_bridge.protocols.results import Result

# Less than the plugin waits for a sync.
WAIT_SECONDS = 20


class Discovery:
    """Runs one listing at a time for each site and capability, and stores its answer."""

    def __init__(self, registry: Registry, runner: Runner) -> None:
        self._registry = registry
        self._runner = runner
        self._running: dict[tuple[str, str, str], asyncio.Task[str | None]] = {}

    async def refresh(self, tenant: str, sync: SyncRequest) -> list[Problem]:
        """Refreshes the site's lists, and returns a problem for each that kept its old one."""
        tasks = [
            (installed, self._task(tenant, installed, sync))
            for installed in await self._registry.to_be_listed(tenant, sync.site)
            if installed.image_id
        ]
        if tasks:
            await asyncio.wait([task for _, task in tasks], timeout=WAIT_SECONDS)
        problems = []
        for installed, task in tasks:
            if fault := task.result() if task.done() else "It is slow; sync again soon.":
                name, file = installed.capability.id, str(installed.capability.file)
                message = f"{name} did not list its tools, so those of its last list stay. {fault}"
                problems.append(Problem("warning", file, 1, message))
        return problems

    def _task(
        self, tenant: str, installed: Installed, sync: SyncRequest
    ) -> asyncio.Task[str | None]:
        key = (tenant, sync.site, installed.installation)
        if key not in self._running:
            self._running[key] = asyncio.create_task(self._discover(tenant, installed, sync))
            self._running[key].add_done_callback(lambda _: self._running.pop(key))
        return self._running[key]

    async def _discover(self, tenant: str, installed: Installed, sync: SyncRequest) -> str | None:
        """Returns why it failed, or None."""
        site_config = sync.config_for(installed.installation)

        def list_tools() -> Awaitable[Result]:
            request = CallRequest(
                site=sync.site,
                site_url=sync.site_url,
                session=f"discovery-{installed.capability.id}-{secrets.token_hex(4)}",
                thread="tool-discovery",
                config=site_config.config,
                grants=site_config.grants,
            )
            return self._runner.run(Call(tenant, installed, request, b"{}", tool=None))

        try:
            try:
                answer = await list_tools()
            except CallError as error:
                # Listing changes nothing, so unlike a call it may be tried twice.
                if error.code not in ("tool_error", "container_failed"):
                    raise
                answer = await list_tools()
            await self._registry.discovered.save(tenant, sync.site, installed, answer.value)
        except BridgeError as error:
            return str(error)
        except OSError as error:
            return f"The sidecar could not store the list: {error.strerror}."
        return None

"""Stops and restarts containers on an administrator's request."""

from selu_bridge.calls.call import Call
from selu_bridge.calls.open_calls import OpenCalls
from selu_bridge.calls.request import CallRequest
from selu_bridge.calls.runner import Runner
from selu_bridge.catalog.installed import Installed
from selu_bridge.pool.pool import Pool
from selu_bridge.runtimes.base import Runtime
from selu_bridge.runtimes.launch import Owner
from selu_bridge.runtimes.replicated import ReplicatedRuntime

# Calls in flight get this long before they are cut short.
_GRACE_SECONDS = 5


class ContainerControl:
    """Stops or restarts containers, on one site or on all."""

    def __init__(self, runtime: Runtime, pool: Pool, runner: Runner, open_calls: OpenCalls) -> None:
        self._open_calls = open_calls
        self._runtime = runtime
        self._pool = pool
        self._runner = runner

    async def stop(self, site: Owner) -> None:
        cause = "An administrator stopped the tool while the call waited."
        self._open_calls.cancel(lambda call: call.site == site, cause)
        await self._pool.stop(lambda owner: owner.whole_site == site, _GRACE_SECONDS)
        if isinstance(self._runtime, ReplicatedRuntime):
            await self._runtime.stop_orphans(site)

    async def stop_on_every_site(self, installation: str) -> None:
        await self._pool.stop(lambda owner: owner.installation == installation, _GRACE_SECONDS)

    async def restart(self, site: Owner, installed: Installed, request: CallRequest) -> None:
        """Stops them, and starts a shared one again. A user's own starts with their next call."""
        await self.stop(site)
        tools = installed.capability.tools.values()
        # Every tool's pin covers the image, so any matching one proves what gets the credentials.
        pinned = (tool for tool in tools if installed.pins[tool.spec.name] == request.pin)
        tool = next(pinned, next(iter(tools), None))
        if tool and installed.capability.manifest.is_shared:
            await self._runner.start(Call(site.tenant, installed, request, b"{}", tool))

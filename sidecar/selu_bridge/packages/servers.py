"""Makes a package of an MCP server, for the installer."""

import asyncio
import tempfile
from collections.abc import AsyncIterator, Callable, Iterator, Mapping
from contextlib import asynccontextmanager, contextmanager
from dataclasses import dataclass
from functools import partial
from pathlib import Path

from selu_bridge.core import names
from selu_bridge.core.errors import BridgeError
from selu_bridge.core.jsontext import JsonObject
from selu_bridge.core.limits import Limits
from selu_bridge.core.threads import offload_long
from selu_bridge.egress.hosts import HostRule
from selu_bridge.images.builder import Say
from selu_bridge.images.for_wrapping import SiteImages
from selu_bridge.manifests.capability import Capability
from selu_bridge.manifests.models import Manifest
from selu_bridge.packages.site_egress import naming_refused_host, site_policy
from selu_bridge.packages.sources import PackageSource
from selu_bridge.runtimes.base import Runtime
from selu_bridge.runtimes.docker.runtime import DockerRuntime
from selu_bridge.wrapping.manifest_file import manifest_for
from selu_bridge.wrapping.server import Server
from selu_bridge.wrapping.trial import Listing, list_tools
from selu_bridge.wrapping.wrapper import Wrapper

_REMEDY = (
    "Paste the snippet from its README, with the arguments and variables that it needs, or add "
    "the system package that it lacks."
)
# Beyond the time for a start, so that the thread ends even if the sidecar has stopped.
_TRIAL_SECONDS = 120


@contextmanager
def as_package(wrapper_in: Callable[[Path], Wrapper]) -> Iterator[PackageSource]:
    """Wraps a server into a folder that lasts until the block ends."""
    with tempfile.TemporaryDirectory(prefix="selu-wrap-") as folder:
        wrapper = wrapper_in(Path(folder))
        with wrapper.temporarily():
            yield PackageSource(folder, shown_as=str(wrapper.server), image=wrapper.image)


def described(server: Server, limits: Limits) -> JsonObject:
    """What a site is shown of a server before anything of it has run."""
    manifest = Manifest.model_validate(manifest_for(server, server.package, [], limits))
    return {
        "id": server.id,
        "label": server.label or names.label(server.id),
        "description": server.description,
        "requests": manifest.requests,
        "credentials": [one.model_dump() for one in manifest.credentials],
        "dynamic": True,
        "image": server.package if server.kind == "docker" else "",
        "memory_mb": manifest.resources.max_memory_mb,
        "tools": [],
    }


@dataclass
class SiteWrapping:
    """Wraps servers for sites. Their builds reach only public hosts, and the operator's own."""

    runtime: Runtime
    private_hosts: tuple[HostRule, ...]
    limits: Limits

    async def run(
        self, tenant: str, server: Server, say: Say, install: Callable[[PackageSource], None]
    ) -> None:
        loop, limits = asyncio.get_running_loop(), self.limits

        def trial(capability: Capability, config: Mapping[str, str]) -> Listing:
            listing = list_tools(self.runtime, capability, config, limits)
            seconds = limits.start_seconds + _TRIAL_SECONDS
            return asyncio.run_coroutine_threadsafe(listing, loop).result(seconds)

        def wrap_and_install(images: SiteImages) -> None:
            with as_package(
                lambda folder: Wrapper(server, folder, images, trial, limits, _REMEDY)
            ) as source:
                install(source)

        async with self._images(say) as images:
            await offload_long(tenant, partial(wrap_and_install, images))

    @asynccontextmanager
    async def _images(self, say: Say) -> AsyncIterator[SiteImages]:
        if not isinstance(self.runtime, DockerRuntime):
            raise BridgeError("Only the docker runtime can wrap an MCP server.")
        private = self.private_hosts
        refusal = "The build needs {host}, which is not at a public address."
        async with self.runtime.network_for_builds(site_policy(private)) as (network, gateway):
            with naming_refused_host(gateway, refusal):
                yield SiteImages(say, network, gateway.environment, private, self.limits)

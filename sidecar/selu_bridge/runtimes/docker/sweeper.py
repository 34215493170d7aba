"""Removes what could not be removed while the engine was away, once it is back."""

import asyncio
import contextlib

import docker

from selu_bridge.runtimes.base import RuntimeFault
from selu_bridge.runtimes.conventions import SIDECAR_LABEL
from selu_bridge.runtimes.docker import companions
from selu_bridge.runtimes.docker.engine import Engine, remove_container
from selu_bridge.runtimes.docker.networks import remove_network

_PAUSE_SECONDS = 1

# The name of each id.
Found = dict[str, str]


def remove_labelled(api: docker.APIClient, sidecar_id: str) -> None:
    """One sidecar's containers and networks. Volumes stay."""
    _remove(api, *_find(api, sidecar_id))


def _find(api: docker.APIClient, sidecar_id: str) -> tuple[Found, Found]:
    ours = {"label": f"{SIDECAR_LABEL}={sidecar_id}"}
    containers = api.containers(all=True, filters=ours)
    return (
        {one["Id"]: "".join(one["Names"] or []).lstrip("/") for one in containers},
        {one["Id"]: one["Name"] for one in api.networks(filters=ours)},
    )


def _remove(api: docker.APIClient, containers: Found, networks: Found) -> None:
    for container in containers:
        remove_container(api, container)
    for network in networks:
        remove_network(api, network)


class Sweeper:
    def __init__(self, engine: Engine, sidecar_id: str) -> None:
        self._engine = engine
        self._sidecar_id = sidecar_id
        self._in_use: set[str] = set()
        self._sweeping = asyncio.Lock()

    async def hold(self, name: str) -> None:
        """Spares the container and network of this name, and the container's companion."""
        async with self._sweeping:
            self._in_use |= {name, companions.name_for(name)}

    def release(self, name: str) -> None:
        self._in_use -= {name, companions.name_for(name)}

    async def follow(self) -> None:
        while True:
            await self._engine.has_failed.wait()
            await asyncio.sleep(_PAUSE_SECONDS)
            self._engine.has_failed.clear()
            # A fault here sets the event again.
            with contextlib.suppress(RuntimeFault):
                await self._sweep()

    async def _sweep(self) -> None:
        found = await self._engine.run(lambda api: _find(api, self._sidecar_id))
        # A container without a name of ours belongs to one piece of work, and must end with it.
        await self._engine.finish_current_work()
        async with self._sweeping:
            unused = [{k: v for k, v in one.items() if v not in self._in_use} for one in found]
            await self._engine.run(lambda api: _remove(api, *unused))

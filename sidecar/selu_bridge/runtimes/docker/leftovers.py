"""Removes containers and networks left behind by a crash or by an outage of the engine."""

import asyncio
import contextlib

import docker

from selu_bridge.runtimes.base import RuntimeFault
from selu_bridge.runtimes.conventions import SIDECAR_LABEL
from selu_bridge.runtimes.docker import helper_containers
from selu_bridge.runtimes.docker.engine import Engine, remove_container
from selu_bridge.runtimes.docker.networks import remove_network

_PAUSE_SECONDS = 1
NamesById = dict[str, str]


def remove_labelled(api: docker.APIClient, sidecar_id: str) -> None:
    """Removes one sidecar's containers and networks, but not its volumes."""
    _remove(api, *_find(api, sidecar_id))


def _find(api: docker.APIClient, sidecar_id: str) -> tuple[NamesById, NamesById]:
    ours = {"label": f"{SIDECAR_LABEL}={sidecar_id}"}
    containers = api.containers(all=True, filters=ours)
    return (
        {one["Id"]: "".join(one["Names"] or []).lstrip("/") for one in containers},
        {one["Id"]: one["Name"] for one in api.networks(filters=ours)},
    )


def _remove(api: docker.APIClient, containers: NamesById, networks: NamesById) -> None:
    for container in containers:
        remove_container(api, container)
    for network in networks:
        remove_network(api, network)


class LeftoverRemover:
    """After each failure of the engine, removes whatever of ours is not in use."""

    def __init__(self, engine: Engine, sidecar_id: str) -> None:
        self._engine = engine
        self._sidecar_id = sidecar_id
        self._in_use: set[str] = set()
        self._sweeping = asyncio.Lock()

    async def hold(self, name: str) -> None:
        """Marks the network or container of this name, and its helper, as in use."""
        async with self._sweeping:
            self._in_use |= {name, helper_containers.name_for(name)}

    def release(self, name: str) -> None:
        self._in_use -= {name, helper_containers.name_for(name)}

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
        # Temporary containers are never marked as in use, so wait for the work that owns them.
        await self._engine.finish_current_work()
        async with self._sweeping:
            unused = [{k: v for k, v in one.items() if v not in self._in_use} for one in found]
            await self._engine.run(lambda api: _remove(api, *unused))

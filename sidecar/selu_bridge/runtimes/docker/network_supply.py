"""Gives out new networks, and keeps one ready, since making it takes a tenth of a cold call."""

import asyncio
import contextlib
import secrets
from ipaddress import IPv4Network
from typing import NamedTuple

from selu_bridge.runtimes.base import RuntimeFault
from selu_bridge.runtimes.docker.engine import Engine
from selu_bridge.runtimes.docker.leftovers import LeftoverRemover
from selu_bridge.runtimes.docker.networks import create_network, exists, remove_network


class Network(NamedTuple):
    """An internal network that no container has been on."""

    name: str
    addresses: IPv4Network


class NetworkSupply:
    """A network counts as in use from its creation until `remove`."""

    def __init__(
        self,
        engine: Engine,
        leftovers: LeftoverRemover,
        subnet: IPv4Network,
        labels: dict[str, str],
    ) -> None:
        self._engine = engine
        self._leftovers = leftovers
        self._subnet = subnet
        self._labels = labels
        self._next: asyncio.Task[Network | None] | None = None

    async def take(self) -> Network:
        making, self._next = self._next, None
        if making and (network := await making):
            # `docker network prune` removes it, as no container is on it.
            with contextlib.suppress(RuntimeFault):
                if await self._engine.run(lambda api: exists(api, network.name)):
                    return network
            self._leftovers.release(network.name)
        return await self._create()

    def prepare_next(self) -> None:
        self._next = self._next or asyncio.create_task(self._try_to_create())

    async def remove(self, network: Network) -> None:
        try:
            await self._engine.run(lambda api: remove_network(api, network.name))
        finally:
            self._leftovers.release(network.name)

    async def wait(self) -> None:
        """Returns when no network is being made."""
        if self._next:
            await self._next

    async def _try_to_create(self) -> Network | None:
        try:
            return await self._create()
        except RuntimeFault:
            # The start that needs it tries again, and reports the cause.
            return None

    async def _create(self) -> Network:
        name = f"selu-bridge-{secrets.token_hex(8)}"
        await self._leftovers.hold(name)
        try:
            addresses = await self._engine.run(
                lambda api: create_network(api, name, self._subnet, self._labels)
            )
        except BaseException:
            self._leftovers.release(name)
            raise
        return Network(name, addresses)

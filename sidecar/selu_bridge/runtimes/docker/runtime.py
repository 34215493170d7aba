"""The Docker implementation of `Runtime`."""

import asyncio
import contextlib
import socket
from collections.abc import AsyncIterator
from ipaddress import IPv4Network
from pathlib import Path

import docker

from selu_bridge.core.jsontext import JsonObject, digest
from selu_bridge.egress.gateway import Gateway, allow_many_connections
from selu_bridge.egress.policy import Policy
from selu_bridge.manifests.capability import Capability
from selu_bridge.runtimes.base import RuntimeFault
from selu_bridge.runtimes.conventions import GRPC_PORT, PROXY_PORT, SIDECAR_LABEL
from selu_bridge.runtimes.docker import engine, image_volumes, images, spec, volumes
from selu_bridge.runtimes.docker.attach import attach
from selu_bridge.runtimes.docker.container import Container, remove
from selu_bridge.runtimes.docker.leftovers import LeftoverRemover, remove_labelled
from selu_bridge.runtimes.docker.network_supply import Network, NetworkSupply
from selu_bridge.runtimes.launch import Launch, Volume
from selu_bridge.runtimes.stdio.streams import Stdio
from selu_bridge.state.packages import installed_revision


class DockerRuntime:
    """Starts each container on an internal network of its own, with its own proxy."""

    name = "docker"
    warning: str | None = None
    caps_volumes = False

    def __init__(self, sidecar_id: str, subnet: IPv4Network) -> None:
        if reason := engine.why_unusable():
            raise RuntimeFault(reason)
        self.subnet: IPv4Network | None = subnet
        self._sidecar_id = sidecar_id
        self._engine = engine.Engine()
        self._leftovers = LeftoverRemover(self._engine, sidecar_id)
        labels = {SIDECAR_LABEL: sidecar_id}
        self._networks = NetworkSupply(self._engine, self._leftovers, subnet, labels)
        self._leftover_task: asyncio.Task[None] | None = None

    async def open(self) -> None:
        allow_many_connections()
        await self._engine.run(lambda api: remove_labelled(api, self._sidecar_id))
        self._leftover_task = asyncio.create_task(self._leftovers.follow())

    async def close(self) -> None:
        if self._leftover_task:
            self._leftover_task.cancel()
        try:
            await self._networks.wait()
            await self._engine.run(lambda api: remove_labelled(api, self._sidecar_id))
        finally:
            self._engine.close()

    async def ping(self) -> None:
        await self._engine.run(lambda api: api.ping())

    async def image_id(self, capability: Capability) -> str | None:
        return await self._engine.run(lambda api: images.find_image(api, capability))

    async def unmet_needs(self, capability: Capability, image_id: str | None) -> list[str]:
        is_package = installed_revision(capability.folder) is not None
        remedy = "`selu-bridge update` on its package" if is_package else "`selu-bridge build`"
        if image_id is None:
            return [f"{capability.id} has no image. Run {remedy}."]
        manifest = capability.manifest
        has_egress = manifest.network.mode != "none" or manifest.bridge.site_access
        has_egress = has_egress or manifest.is_mcp
        if has_egress and not await self._engine.run(lambda api: api.images(images.BASE_IMAGE)):
            return [f"{capability.id} needs {images.BASE_IMAGE} for its relay. Run {remedy}."]
        return []

    async def volume_bytes(self, name: str) -> int:
        labels = {SIDECAR_LABEL: self._sidecar_id}
        return await self._engine.run(lambda api: volumes.measure_volume(api, name, labels))

    async def remove_volume(self, name: str) -> None:
        await self._engine.run(lambda api: volumes.remove_volume(api, name))

    async def export_volume(self, launch: Launch, volume: Volume, tar: Path) -> None:
        labels = spec.labels(self._sidecar_id, launch)
        await self._engine.run(lambda api: volumes.export_volume(api, volume, labels, tar))

    async def import_volume(self, launch: Launch, volume: Volume, tar: Path) -> None:
        labels = spec.labels(self._sidecar_id, launch)
        await self._engine.run(lambda api: volumes.import_volume(api, volume, labels, tar))

    async def start(self, launch: Launch) -> Container:
        # An owner's containers all get the same name. So one that was left running during an outage
        # of the engine is removed here, before a second one could mount its volume.
        key = digest(self._sidecar_id, launch.spare_id or launch.owner.key)[:16]
        name = f"selu-bridge-{launch.capability.slug[:30]}-{key}"
        gateway = Gateway(launch.policy)
        network: Network | None = None
        stdio = None

        async def release() -> None:
            self._leftovers.release(name)
            if network:
                await self._networks.remove(network)

        await self._leftovers.hold(name)
        try:
            await self._engine.run(lambda api: self._prepare(api, launch, name))
            network = await self._networks.take()
            host = str(network.addresses[2])
            await _open_gateway(gateway, str(network.addresses[1]), host)
            config = spec.container(self._sidecar_id, launch, network.name, gateway.environment)
            endpoint = {"IPAMConfig": {"IPv4Address": host}}
            config["NetworkingConfig"] = {"EndpointsConfig": {network.name: endpoint}}
            if attached := await self._engine.run(lambda api: _run(api, name, config)):
                stdio = Stdio(host, GRPC_PORT, gateway.secret)
                await stdio.attach(attached)
            container = Container(
                self._engine, name, launch, host, gateway, config["Labels"], release, stdio
            )
            try:
                await container.apply(launch.policy)
            except RuntimeFault:
                # One that has already died is still returned, so that the pool logs its output.
                if await container.ending() is None:
                    raise
            self._networks.prepare_next()
            return container
        except BaseException:
            if stdio:
                stdio.close()
            await gateway.close()
            with contextlib.suppress(RuntimeFault):
                await self._engine.run(lambda api: remove(api, name))
            with contextlib.suppress(RuntimeFault):
                await release()
            raise

    @contextlib.asynccontextmanager
    async def network_for_builds(self, policy: Policy) -> AsyncIterator[tuple[str, Gateway]]:
        """Yields the name of an internal network, and the proxy that is its only way out."""
        network, gateway = await self._networks.take(), Gateway(policy)
        try:
            await _open_gateway(gateway, str(network.addresses[1]), None)
            yield network.name, gateway
        finally:
            await gateway.close()
            with contextlib.suppress(RuntimeFault):
                await self._networks.remove(network)

    def _prepare(self, api: docker.APIClient, launch: Launch, name: str) -> None:
        remove(api, name)
        labels = spec.labels(self._sidecar_id, launch)
        for volume in launch.volumes:
            volumes.prepare_volume(api, volume, launch.image_id, labels)


def _run(api: docker.APIClient, name: str, config: JsonObject) -> socket.socket | None:
    """Starts the container. Returns its standard streams, if it has an input."""
    paths = image_volumes.add_mounts(config, api.inspect_image(config["Image"])["Config"] or {})
    api.create_container_from_config(config, name)
    with image_volumes.filled(api, name, paths, config["Labels"]):
        attached = attach(api, name) if config.get("OpenStdin") else None
        api.start(name)
    return attached


async def _open_gateway(gateway: Gateway, address: str, client: str | None) -> None:
    try:
        await gateway.open(address, PROXY_PORT, client)
    except OSError as error:
        raise RuntimeFault(
            f"The proxy cannot listen on {address}:{PROXY_PORT}: {error.strerror}. The "
            "sidecar must run on the engine's machine, and no other program may hold that port."
        ) from error

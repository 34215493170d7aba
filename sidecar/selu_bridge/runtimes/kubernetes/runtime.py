"""Starts pods, or takes over those that another replica has started."""

import asyncio
import contextlib
import logging
from collections.abc import AsyncIterator
from ipaddress import IPv4Network
from pathlib import Path
from weakref import WeakSet

from kubernetes.utils import parse_quantity

from selu_bridge.catalog.records import Capability
from selu_bridge.egress.gateway import Gateway, allow_many_connections
from selu_bridge.jsontext import JsonObject, digest
from selu_bridge.limits import Limits
from selu_bridge.replicas import Replicas
from selu_bridge.runtimes.base import RuntimeFault
from selu_bridge.runtimes.conventions import SIDECAR_LABEL
from selu_bridge.runtimes.kubernetes import fates, probe, spec
from selu_bridge.runtimes.kubernetes.cluster import Cluster
from selu_bridge.runtimes.kubernetes.helpers import Helper, helper
from selu_bridge.runtimes.kubernetes.pod import Pod, proxy_secret
from selu_bridge.runtimes.kubernetes.settings import Settings, variable
from selu_bridge.runtimes.kubernetes.strays import Strays
from selu_bridge.runtimes.kubernetes.switchboard import Switchboard
from selu_bridge.runtimes.launch import Launch, Owner, Volume

log = logging.getLogger(__name__)


class KubernetesRuntime:
    name = "kubernetes"
    warning: str | None = None
    subnet: IPv4Network | None = None
    caps_volumes = True

    def __init__(
        self, sidecar_id: str, settings: Settings, replicas: Replicas, limits: Limits
    ) -> None:
        self._sidecar_id = sidecar_id
        self._labels = {SIDECAR_LABEL: sidecar_id}
        self._settings = settings
        self._replicas = replicas
        self._limits = limits
        self._cluster = Cluster(settings.namespace)
        self._switchboard = Switchboard(replicas)
        self._strays = Strays(self._cluster, replicas)
        self._gateways: WeakSet[Gateway] = WeakSet()
        self._following: asyncio.Task[None] | None = None
        self._refusal: str | None = "The cluster's network has not been probed yet."

    async def open(self) -> None:
        allow_many_connections()
        await self._switchboard.open(self._settings.proxy_port)
        leaks = await probe.leaks(self._cluster, self._settings, self._replicas.own, self._labels)
        self._refusal = None
        found = f"The cluster does not enforce NetworkPolicy: {' and '.join(leaks)}."
        if leaks and self._settings.accept_open_network:
            self.warning = (
                f"{found} Its operator has accepted that capabilities can reach any host."
            )
        elif leaks:
            self._refusal = (
                f"{found} So no capability runs. Its operator can install a network plugin that "
                f"enforces it, or accept that with {variable('accept_open_network')}=true."
            )
            log.error("%s", self._refusal)
        self._following = asyncio.create_task(self._strays.follow(self._labels))

    async def drain(self) -> None:
        """A call on another replica may be using a connection that passes through this one."""
        while self._switchboard.has_connections or any(g.has_connections for g in self._gateways):
            await asyncio.sleep(0.2)

    async def close(self) -> None:
        if self._following:
            self._following.cancel()
        await self._switchboard.close()
        try:
            if self._following and not await asyncio.to_thread(self._replicas.others):
                await self._strays.remove_all(self._labels)
        finally:
            self._cluster.close()

    async def ping(self) -> None:
        if self._refusal:
            raise RuntimeFault(self._refusal)
        await self._cluster.pods(self._labels, limit=1)

    async def image_id(self, capability: Capability) -> str | None:
        """Of the image's name, as the sidecar asks no registry. A digest in it pins the code."""
        image = self._image(capability)
        return f"name:{digest(image)}" if image else None

    async def unmet_needs(self, capability: Capability, image_id: str | None) -> list[str]:
        remedy = f"{capability.id} has no image. Name one in {variable('images')}."
        return [need for need in (self._refusal, None if image_id else remedy) if need]

    async def start(self, launch: Launch) -> Pod:
        if self._refusal:
            raise RuntimeFault(self._refusal)
        await self._claim(launch, launch.volumes)
        while (pod := await self._take_or_create(launch)) is None:
            pass
        try:
            seconds = self._limits.start_seconds
            running = await fates.started(
                self._cluster, launch.capability.id, pod.described, seconds
            )
        except BaseException:
            with contextlib.suppress(RuntimeFault):
                await pod.stop()
            raise
        pod.host = running["status"]["podIP"]
        return pod

    async def stop_unattended(self, owner: Owner) -> None:
        await self._strays.remove_all(spec.owner_labels(self._sidecar_id, owner))

    async def volume_bytes(self, name: str) -> int:
        """The size of its claim, which is what it takes of the cluster's storage."""
        claim = await self._cluster.get("persistent_volume_claim", spec.claim_name(name))
        return (
            int(parse_quantity(claim["spec"]["resources"]["requests"]["storage"])) if claim else 0
        )

    async def remove_volume(self, name: str) -> None:
        if claim := await self._cluster.get("persistent_volume_claim", spec.claim_name(name)):
            mount = {"claimName": claim["metadata"]["name"]}
            for pod in await self._cluster.pods(claim["metadata"]["labels"]):
                if any(v.get("persistentVolumeClaim") == mount for v in pod["spec"]["volumes"]):
                    await self._cluster.remove("pod", pod)
            await self._cluster.remove("persistent_volume_claim", claim)

    async def export_volume(self, launch: Launch, volume: Volume, tar: Path) -> None:
        async with self._helper(launch, volume) as one:
            await one.pack(volume.path, tar)

    async def import_volume(self, launch: Launch, volume: Volume, tar: Path) -> None:
        async with self._helper(launch, volume) as one:
            await one.unpack(volume.path, tar)

    @contextlib.asynccontextmanager
    async def _helper(self, launch: Launch, volume: Volume) -> AsyncIterator[Helper]:
        await self._claim(launch, [volume])
        # Under the capability's own name, so that the two can never have the volume at once.
        name = spec.pod_name(self._sidecar_id, launch)
        labels = spec.owner_labels(self._sidecar_id, launch.owner) | spec.CONFINED
        if found := await self._cluster.get("pod", name):
            await self._strays.make_way(found, self._limits.start_seconds)
        async with helper(
            self._cluster, self._settings.helper_image, name, labels, [volume]
        ) as one:
            yield one

    def _image(self, capability: Capability) -> str:
        return self._settings.images.get(capability.id, capability.manifest.image)

    async def _claim(self, launch: Launch, volumes: list[Volume]) -> None:
        size, kind = self._limits.max_volume_mb, self._settings.storage_class
        for volume in volumes:
            # Looked up first, as a quota refuses even a claim that exists.
            claim = spec.claim(self._sidecar_id, launch, volume, size, kind)
            if not await self._cluster.get("persistent_volume_claim", claim["metadata"]["name"]):
                await self._cluster.create("persistent_volume_claim", claim)

    async def _take_or_create(self, launch: Launch) -> Pod | None:
        """None if another pod was in the way."""
        found = await self._cluster.get("pod", spec.pod_name(self._sidecar_id, launch))
        gateway = Gateway(launch.policy, proxy_secret(found) if found else None)
        wanted = self._wanted(launch, gateway)
        if found and (fates.ending(found) or _terms(found) != _terms(wanted)):
            await self._strays.make_way(found, self._limits.start_seconds)
            return None
        async with contextlib.AsyncExitStack() as undo:
            undo.push_async_callback(
                asyncio.to_thread, self._replicas.forget_gateway, gateway.secret
            )
            undo.push_async_callback(gateway.close)
            await gateway.open(self._replicas.own.host, 0, client=None)
            await asyncio.to_thread(self._replicas.note_gateway, gateway.secret, gateway.port)
            if (pod := found or await self._cluster.create("pod", wanted)) is None:
                return None
            undo.pop_all()
        self._gateways.add(gateway)
        return Pod(self._cluster, self._replicas, pod, launch.image_id, gateway, bool(found))

    def _wanted(self, launch: Launch, gateway: Gateway) -> JsonObject:
        settings, manifest = self._settings, launch.capability.manifest
        has_egress = launch.policy.allows_something or manifest.network.mode != "none"
        proxy = gateway.environment_at(str(settings.proxy_address), settings.proxy_port)
        relay = settings.helper_image if has_egress else None
        return spec.capability_pod(
            self._sidecar_id, launch, self._image(launch.capability), relay, proxy
        )


def _terms(pod: JsonObject) -> str | None:
    terms: str | None = pod["metadata"].get("annotations", {}).get(spec.TERMS_ANNOTATION)
    return terms

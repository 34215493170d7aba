"""The Kubernetes implementation of `Runtime`."""

import asyncio
import contextlib
import logging
from collections.abc import AsyncIterator
from ipaddress import IPv4Network
from pathlib import Path
from weakref import WeakSet

from kubernetes.utils import parse_quantity

from selu_bridge.core.jsontext import JsonObject, digest
from selu_bridge.core.limits import Limits
from selu_bridge.egress.gateway import Gateway, allow_many_connections
from selu_bridge.manifests.capability import Capability
from selu_bridge.runtimes.base import RuntimeFault
from selu_bridge.runtimes.conventions import SIDECAR_LABEL
from selu_bridge.runtimes.kubernetes import pod_status, spec
from selu_bridge.runtimes.kubernetes.cluster import CLAIM, Cluster
from selu_bridge.runtimes.kubernetes.helper_pods import Helper, helper_pod
from selu_bridge.runtimes.kubernetes.network_probe import find_leaks
from selu_bridge.runtimes.kubernetes.orphans import OrphanRemover
from selu_bridge.runtimes.kubernetes.pod import Pod, proxy_secret
from selu_bridge.runtimes.kubernetes.proxy_router import ProxyRouter
from selu_bridge.runtimes.kubernetes.settings import Settings, variable
from selu_bridge.runtimes.launch import Launch, Owner, Volume
from selu_bridge.runtimes.replicated import ReplicatedRuntime
from selu_bridge.runtimes.stdio.streams import Stdio
from selu_bridge.state.replicas import Replicas

log = logging.getLogger(__name__)


class KubernetesRuntime(ReplicatedRuntime):
    """Starts pods, or takes over those that another replica has started."""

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
        self._proxy_router = ProxyRouter(replicas)
        self._orphans = OrphanRemover(self._cluster, replicas)
        self._gateways: WeakSet[Gateway] = WeakSet()
        self._orphan_task: asyncio.Task[None] | None = None
        self._refusal: str | None = "The cluster's network has not been probed yet."

    async def open(self) -> None:
        allow_many_connections()
        await self._proxy_router.open(self._settings.proxy_port)
        leaks = await find_leaks(self._cluster, self._settings, self._replicas.own, self._labels)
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
        self._orphan_task = asyncio.create_task(self._orphans.run(self._labels))

    async def drain(self) -> None:
        """Waits for the proxy's connections to end, as another replica's calls may use them."""
        while self._proxy_router.has_connections or any(g.has_connections for g in self._gateways):
            await asyncio.sleep(0.2)

    async def close(self) -> None:
        if self._orphan_task:
            self._orphan_task.cancel()
        await self._proxy_router.close()
        try:
            if self._orphan_task and not await asyncio.to_thread(self._replicas.others):
                await self._orphans.remove_all(self._labels)
        finally:
            self._cluster.close()

    async def ping(self) -> None:
        if self._refusal:
            raise RuntimeFault(self._refusal)
        await self._cluster.pods(self._labels, limit=1)

    async def image_id(self, capability: Capability) -> str | None:
        """Hashes the image's name, as no registry is asked. Only a digest in it pins the code."""
        image = self._image(capability)
        return f"name:{digest(image)}" if image else None

    async def unmet_needs(self, capability: Capability, image_id: str | None) -> list[str]:
        remedy = f"{capability.id} has no image. Name one in {variable('images')}."
        needs = [need for need in (self._refusal, None if image_id else remedy) if need]
        if capability.manifest.is_mcp and not capability.manifest.bridge.entrypoint:
            needs.append(f"On Kubernetes, {capability.id} needs bridge.entrypoint in its manifest.")
        return needs

    async def start(self, launch: Launch) -> Pod:
        if self._refusal:
            raise RuntimeFault(self._refusal)
        await self._ensure_claims(launch, launch.volumes)
        while (pod := await self._adopt_or_create(launch)) is None:
            pass
        try:
            name, seconds = launch.capability.id, self._limits.start_seconds
            running = await pod_status.wait_for_start(self._cluster, name, pod.resource, seconds)
        except BaseException:
            with contextlib.suppress(RuntimeFault):
                await pod.stop()
            raise
        pod.host = running["status"]["podIP"]
        if launch.capability.manifest.is_mcp:
            pod.stdio = Stdio(pod.host, pod.port, pod.gateway.secret)
        return pod

    async def stop_orphans(self, owner: Owner) -> None:
        await self._orphans.remove_all(spec.owner_labels(self._sidecar_id, owner))

    async def volume_bytes(self, name: str) -> int:
        """Returns the size of the volume's claim, which is what the cluster reserves for it."""
        claim = await self._cluster.get(CLAIM, spec.claim_name(name))
        size = claim["spec"]["resources"]["requests"]["storage"] if claim else 0
        return int(parse_quantity(size))

    async def remove_volume(self, name: str) -> None:
        if claim := await self._cluster.get(CLAIM, spec.claim_name(name)):
            mount = {"claimName": claim["metadata"]["name"]}
            for pod in await self._cluster.pods(claim["metadata"]["labels"]):
                if any(v.get("persistentVolumeClaim") == mount for v in pod["spec"]["volumes"]):
                    await self._cluster.remove("pod", pod)
            await self._cluster.remove(CLAIM, claim)

    async def export_volume(self, launch: Launch, volume: Volume, tar: Path) -> None:
        async with self._helper(launch, volume) as helper:
            await helper.pack(volume.path, tar)

    async def import_volume(self, launch: Launch, volume: Volume, tar: Path) -> None:
        async with self._helper(launch, volume) as helper:
            await helper.unpack(volume.path, tar)

    @contextlib.asynccontextmanager
    async def _helper(self, launch: Launch, volume: Volume) -> AsyncIterator[Helper]:
        await self._ensure_claims(launch, [volume])
        # The helper takes the capability pod's name, so the two never mount the volume at once.
        name = spec.pod_name(self._sidecar_id, launch)
        labels = spec.owner_labels(self._sidecar_id, launch.owner) | spec.CONFINED
        if found := await self._cluster.get("pod", name):
            await self._orphans.remove_when_released(found, self._limits.start_seconds)
        image = self._settings.helper_image
        async with helper_pod(self._cluster, image, name, labels, [volume]) as helper:
            yield helper

    def _image(self, capability: Capability) -> str:
        return self._settings.images.get(capability.id, capability.manifest.image)

    async def _ensure_claims(self, launch: Launch, volumes: list[Volume]) -> None:
        size, kind = self._limits.max_volume_mb, self._settings.storage_class
        for volume in volumes:
            # Look it up first: a full quota refuses to create even a claim that already exists.
            claim = spec.claim(self._sidecar_id, launch, volume, size, kind)
            if not await self._cluster.get(CLAIM, claim["metadata"]["name"]):
                await self._cluster.create(CLAIM, claim)

    async def _adopt_or_create(self, launch: Launch) -> Pod | None:
        """Returns the owner's pod, or None if another was in the way and the caller must retry."""
        found = await self._cluster.get("pod", spec.pod_name(self._sidecar_id, launch))
        gateway = Gateway(launch.policy, proxy_secret(found) if found else None)
        wanted = self._pod_spec(launch, gateway)
        # An MCP session belongs to one connection, so it cannot be taken over.
        is_same = found and _spec_hash(found) == _spec_hash(wanted)
        if found and (pod_status.ending(found) or not is_same or launch.capability.manifest.is_mcp):
            await self._orphans.remove_when_released(found, self._limits.start_seconds)
            return None
        async with contextlib.AsyncExitStack() as undo:
            unregister = self._replicas.unregister_gateway
            undo.push_async_callback(asyncio.to_thread, unregister, gateway.secret)
            undo.push_async_callback(gateway.close)
            await gateway.open(self._replicas.own.host, 0, client=None)
            await asyncio.to_thread(self._replicas.register_gateway, gateway.secret, gateway.port)
            if (pod := found or await self._cluster.create("pod", wanted)) is None:
                return None
            undo.pop_all()
        self._gateways.add(gateway)
        return Pod(self._cluster, self._replicas, pod, launch.image_id, gateway, bool(found))

    def _pod_spec(self, launch: Launch, gateway: Gateway) -> JsonObject:
        settings = self._settings
        proxy = gateway.environment_at(str(settings.proxy_address), settings.proxy_port)
        return spec.capability_pod(
            self._sidecar_id, launch, self._image(launch.capability), settings.helper_image, proxy
        )


def _spec_hash(pod: JsonObject) -> str | None:
    spec_hash: str | None = pod["metadata"].get("annotations", {}).get(spec.SPEC_HASH_ANNOTATION)
    return spec_hash

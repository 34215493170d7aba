"""Removes orphans: pods whose replica is gone and that no other replica has taken over."""

import asyncio
import logging
import time

from selu_bridge.core.jsontext import JsonObject
from selu_bridge.runtimes.base import RuntimeFault
from selu_bridge.runtimes.kubernetes.cluster import Cluster
from selu_bridge.runtimes.kubernetes.pod import proxy_secret
from selu_bridge.runtimes.kubernetes.pod_status import ending
from selu_bridge.runtimes.kubernetes.spec import IDLE_ANNOTATION
from selu_bridge.state.replicas import Replicas

log = logging.getLogger(__name__)

_PAUSE_SECONDS = 60
# A helper pod has no gateway and so always looks orphaned. This is ample time for its work.
_HELPER_SECONDS = 3600


class OrphanRemover:
    """Finds the pods that have no gateway on a live replica, and removes them."""

    def __init__(self, cluster: Cluster, replicas: Replicas) -> None:
        self._cluster = cluster
        self._replicas = replicas

    async def run(self, labels: dict[str, str]) -> None:
        """Runs forever, and removes each orphan once its idle time has passed."""
        # When to remove each orphan, by its uid.
        deadlines: dict[str, float] = {}
        while True:
            try:
                orphans = {pod["metadata"]["uid"]: pod for pod in await self._find(labels)}
                now = time.monotonic()
                deadlines = {
                    uid: deadlines.get(uid, now + _idle_seconds(pod))
                    for uid, pod in orphans.items()
                }
                await self._remove([orphans[uid] for uid, end in deadlines.items() if end <= now])
            except (RuntimeFault, OSError) as fault:
                log.warning("Could not look for pods that nobody attends to: %s", fault)
            wait = min(deadlines.values(), default=float("inf")) - time.monotonic()
            await asyncio.sleep(min(max(wait, 1), _PAUSE_SECONDS))

    async def remove_all(self, labels: dict[str, str]) -> None:
        """Removes the orphans with these labels now, except helper pods."""
        await self._remove([pod for pod in await self._find(labels) if proxy_secret(pod)])

    async def remove_when_released(self, pod: JsonObject, seconds: float) -> None:
        """Removes a pod, after waiting up to `seconds` for a leaving replica to finish with it."""
        deadline = time.monotonic() + (0 if ending(pod) else seconds)
        while time.monotonic() < deadline and await asyncio.to_thread(self._has_live_gateway, pod):
            await asyncio.sleep(0.2)
        await self._remove([pod])

    def _has_live_gateway(self, pod: JsonObject) -> bool:
        return self._replicas.gateway(proxy_secret(pod)) is not None

    async def _find(self, labels: dict[str, str]) -> list[JsonObject]:
        pods = await self._cluster.pods(labels)
        return await asyncio.to_thread(
            lambda: [pod for pod in pods if not self._has_live_gateway(pod)]
        )

    async def _remove(self, pods: list[JsonObject]) -> None:
        await asyncio.gather(*(self._cluster.remove("pod", pod) for pod in pods))
        for pod in pods:
            await asyncio.to_thread(self._replicas.unregister_gateway, proxy_secret(pod))


def _idle_seconds(pod: JsonObject) -> float:
    return float(pod["metadata"].get("annotations", {}).get(IDLE_ANNOTATION, _HELPER_SECONDS))

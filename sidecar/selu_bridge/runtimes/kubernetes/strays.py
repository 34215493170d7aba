"""Ends pods that no replica has taken over since theirs was lost, once their idle time is up."""

import asyncio
import logging
import time

from selu_bridge.jsontext import JsonObject
from selu_bridge.replicas import Replicas
from selu_bridge.runtimes.base import RuntimeFault
from selu_bridge.runtimes.kubernetes.cluster import Cluster
from selu_bridge.runtimes.kubernetes.fates import ending
from selu_bridge.runtimes.kubernetes.pod import proxy_secret
from selu_bridge.runtimes.kubernetes.spec import IDLE_ANNOTATION

log = logging.getLogger(__name__)

_PAUSE_SECONDS = 60
# Nobody attends to a helper in this sense, so it gets time for any errand.
_HELPER_SECONDS = 3600


class Strays:
    def __init__(self, cluster: Cluster, replicas: Replicas) -> None:
        self._cluster = cluster
        self._replicas = replicas

    async def follow(self, labels: dict[str, str]) -> None:
        # When each is to end, by its uid.
        ends: dict[str, float] = {}
        while True:
            try:
                strays = {pod["metadata"]["uid"]: pod for pod in await self._find(labels)}
                now = time.monotonic()
                ends = {uid: ends.get(uid, now + _idle_seconds(pod)) for uid, pod in strays.items()}
                await self._remove([strays[uid] for uid, end in ends.items() if end <= now])
            except (RuntimeFault, OSError) as fault:
                log.warning("Could not look for pods that nobody attends to: %s", fault)
            next_end = min(ends.values(), default=float("inf")) - time.monotonic()
            await asyncio.sleep(min(max(next_end, 1), _PAUSE_SECONDS))

    async def remove_all(self, labels: dict[str, str]) -> None:
        await self._remove([pod for pod in await self._find(labels) if proxy_secret(pod)])

    async def make_way(self, pod: JsonObject, patience: float) -> None:
        """Removes it, once a replica that is leaving has had time to finish its calls to it."""
        deadline = time.monotonic() + (0 if ending(pod) else patience)
        while time.monotonic() < deadline and await asyncio.to_thread(self._is_attended, pod):
            await asyncio.sleep(0.2)
        await self._remove([pod])

    def _is_attended(self, pod: JsonObject) -> bool:
        return self._replicas.gateway(proxy_secret(pod)) is not None

    async def _find(self, labels: dict[str, str]) -> list[JsonObject]:
        pods = await self._cluster.pods(labels)
        return await asyncio.to_thread(lambda: [pod for pod in pods if not self._is_attended(pod)])

    async def _remove(self, pods: list[JsonObject]) -> None:
        await asyncio.gather(*(self._cluster.remove("pod", pod) for pod in pods))
        for pod in pods:
            await asyncio.to_thread(self._replicas.forget_gateway, proxy_secret(pod))


def _idle_seconds(pod: JsonObject) -> float:
    return float(pod["metadata"].get("annotations", {}).get(IDLE_ANNOTATION, _HELPER_SECONDS))

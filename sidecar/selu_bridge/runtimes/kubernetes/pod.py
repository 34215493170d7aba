"""The Kubernetes runtime's `Instance`."""

import asyncio
import time
from dataclasses import dataclass
from urllib.parse import urlsplit

from selu_bridge.core.jsontext import JsonObject
from selu_bridge.egress.gateway import Gateway
from selu_bridge.egress.policy import Policy
from selu_bridge.runtimes.base import RuntimeFault
from selu_bridge.runtimes.conventions import GRPC_PORT, RELAY_START_SECONDS
from selu_bridge.runtimes.kubernetes import pod_status
from selu_bridge.runtimes.kubernetes.cluster import POLL_SECONDS, Cluster
from selu_bridge.runtimes.kubernetes.spec import MAIN_CONTAINER
from selu_bridge.runtimes.replicated import TransferableInstance
from selu_bridge.runtimes.stdio.streams import Stdio
from selu_bridge.state.replicas import Replicas

_LOG_BYTES = 2**20


def proxy_secret(pod: JsonObject) -> str:
    """Reads the proxy password from a pod's spec. Empty for a helper pod, which has no proxy."""
    variables = {one["name"]: one.get("value") for one in pod_status.main_container(pod)["env"]}
    return urlsplit(variables.get("HTTP_PROXY") or "").password or ""


@dataclass
class Pod(TransferableInstance):
    """One running pod of a capability, with its gateway."""

    cluster: Cluster
    replicas: Replicas
    resource: JsonObject
    image_id: str
    gateway: Gateway
    was_running: bool
    host: str = ""
    port: int = GRPC_PORT
    stdio: Stdio | None = None
    _has_seen_relay: bool = False

    async def apply(self, policy: Policy) -> None:
        self.gateway.apply(policy)
        deadline = time.monotonic() + RELAY_START_SECONDS
        is_needed = policy.allows_something or self.stdio is not None
        while is_needed and self._is_relay_pending():
            if time.monotonic() > deadline:
                raise RuntimeFault(
                    "The pod's network relay did not reach the proxy. Check the Service `egress` "
                    "and the NetworkPolicy."
                )
            await asyncio.sleep(POLL_SECONDS)
        self._has_seen_relay = self._has_seen_relay or is_needed

    def _is_relay_pending(self) -> bool:
        """True only for a new pod: during a hand-over, the relay may connect to either replica."""
        has_relay = len(self.resource["spec"]["containers"]) > 1
        is_new = not (self._has_seen_relay or self.was_running or self.replicas.own.is_leaving)
        return has_relay and is_new and not self.gateway.relay_is_up.is_set()

    async def settle(self) -> None:
        """Does nothing: a pod has its final limits from the start."""

    async def ending(self) -> str | None:
        now = await self.cluster.get("pod", self.resource["metadata"]["name"])
        is_same = now and now["metadata"]["uid"] == self.resource["metadata"]["uid"]
        return pod_status.ending(now if is_same else None)

    async def log_tail(self, since: float = 0) -> str:
        name = self.resource["metadata"]["name"]
        own = await self.cluster.log(name, MAIN_CONTAINER, 50, _LOG_BYTES, since)
        return own + (await self.stdio.log_tail(since) if self.stdio else "")

    async def hand_over(self) -> bool:
        if stays := self.replicas.own.is_leaving and self.stdio is None:
            await self._close_gateway()
        return stays

    async def stop(self) -> None:
        try:
            await self.cluster.remove("pod", self.resource)
        finally:
            await self._close_gateway()

    async def _close_gateway(self) -> None:
        await self.gateway.close()
        await asyncio.to_thread(self.replicas.unregister_gateway, self.gateway.secret)

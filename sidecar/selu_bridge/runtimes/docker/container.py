"""One running container, with its gateway and its relay."""

import asyncio
import contextlib
import time
from collections.abc import Callable
from dataclasses import dataclass, field
from pathlib import Path

import docker
from docker.errors import NotFound

from selu_bridge.egress import relay
from selu_bridge.egress.gateway import Gateway
from selu_bridge.egress.policy import Policy
from selu_bridge.manifests.models import Resources
from selu_bridge.runtimes.base import RuntimeFault
from selu_bridge.runtimes.conventions import GRPC_PORT, PROXY_PORT, RELAY_START_SECONDS
from selu_bridge.runtimes.docker import helper_containers, spec
from selu_bridge.runtimes.docker.engine import Engine, remove_container
from selu_bridge.runtimes.docker.networks import remove_network

STOP_GRACE_SECONDS = 3
_RELAY_CODE = Path(relay.__file__).read_text()
_INSPECT_SECONDS = 0.5


def remove(api: docker.APIClient, name: str) -> None:
    helper_containers.remove(api, name)
    remove_container(api, name)
    remove_network(api, name)


@dataclass
class Container:
    """The Docker runtime's `Instance`."""

    engine: Engine
    name: str
    resources: Resources
    image_id: str
    host: str
    gateway: Gateway
    labels: dict[str, str]
    on_end: Callable[[], None]
    port: int = GRPC_PORT
    # Held while the relay starts, so that simultaneous calls start one and a stop misses none.
    _changing: asyncio.Lock = field(default_factory=asyncio.Lock)

    async def apply(self, policy: Policy) -> None:
        self.gateway.apply(policy)
        if policy.allows_something and not self.gateway.relay_is_up.is_set():
            async with self._changing:
                if not self.gateway.relay_is_up.is_set():
                    await self.engine.run(self._start_relay)
                    await self._await_relay()

    def _start_relay(self, api: docker.APIClient) -> None:
        if ending := self._ending(api):
            raise RuntimeFault(f"The container {ending} before its network was ready.")
        beside = {"NetworkMode": f"container:{self.name}"}
        helper_containers.start(
            api, self.name, self.labels, _RELAY_CODE, beside, self.gateway.environment
        )

    async def _await_relay(self) -> None:
        name = helper_containers.name_for(self.name)
        deadline = time.monotonic() + RELAY_START_SECONDS
        while time.monotonic() < deadline:
            with contextlib.suppress(TimeoutError):
                await asyncio.wait_for(self.gateway.relay_is_up.wait(), _INSPECT_SECONDS)
                return
            if not await self.engine.run(
                lambda api: api.inspect_container(name)["State"]["Running"]
            ):
                break
        output = await self.engine.run(lambda api: api.logs(name, tail=1))
        raise RuntimeFault(
            "The network relay did not reach the proxy. A firewall on this machine must let the "
            f"interfaces selu-+ reach port {PROXY_PORT}. "
            f"Its last output: {output.decode(errors='replace').strip() or '(none)'}"
        )

    async def settle(self) -> None:
        if self.resources.max_cpu_fraction < 1:
            quota = spec.cpu_quota(self.resources.max_cpu_fraction)
            await self.engine.run(lambda api: api.update_container(self.name, cpu_quota=quota))

    async def ending(self) -> str | None:
        return await self.engine.run(self._ending)

    def _ending(self, api: docker.APIClient) -> str | None:
        try:
            state = api.inspect_container(self.name)["State"]
        except NotFound:
            return "was removed"
        if state["Running"]:
            return None
        if state["OOMKilled"]:
            return f"ran out of memory at {self.resources.max_memory_mb} MB"
        return f"exited with status {state['ExitCode']}"

    async def log_tail(self) -> str:
        output = await self.engine.run(lambda api: api.logs(self.name, tail=50))
        return output.decode(errors="replace")

    async def stop(self) -> None:
        async with self._changing:
            try:
                await self._stop()
            finally:
                self.on_end()

    async def _stop(self) -> None:
        try:
            await self.engine.run(self._ask_to_stop)
        finally:
            # Before the network goes, as the next one may be given its address.
            await self.gateway.close()
        await self.engine.run(lambda api: remove(api, self.name))

    def _ask_to_stop(self, api: docker.APIClient) -> None:
        # This fails for a paused or missing container. The removal that follows handles both.
        with contextlib.suppress(docker.errors.APIError):
            api.stop(self.name, timeout=STOP_GRACE_SECONDS)

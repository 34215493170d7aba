"""One running container, with its gateway and its relay."""

import asyncio
import contextlib
import time
from collections.abc import Awaitable, Callable
from dataclasses import dataclass, field
from pathlib import Path

import docker
from docker.errors import NotFound

from selu_bridge.core.jsontext import JsonObject
from selu_bridge.core.limits import MIB
from selu_bridge.core.names import FILES_FOLDER
from selu_bridge.egress import relay
from selu_bridge.egress.gateway import Gateway
from selu_bridge.egress.policy import Policy
from selu_bridge.runtimes.base import RuntimeFault
from selu_bridge.runtimes.conventions import GRPC_PORT, NOBODY, PROXY_PORT, RELAY_START_SECONDS, UID
from selu_bridge.runtimes.docker import helper_containers, spec
from selu_bridge.runtimes.docker.engine import Engine, remove_container
from selu_bridge.runtimes.launch import Launch
from selu_bridge.runtimes.stdio.streams import HELPER_CODE, Stdio

STOP_GRACE_SECONDS = 3
_RELAY_CODE = Path(relay.__file__).read_text()
# Runs two scripts in one container, which saves the start of another.
_BOTH = "import os, sys; a, b = sys.argv.pop(1), sys.argv.pop(1); exec(a if os.fork() else b)"
_INSPECT_SECONDS = 0.5


def remove(api: docker.APIClient, name: str) -> None:
    helper_containers.remove(api, name)
    remove_container(api, name)


@dataclass
class Container:
    """The Docker runtime's `Instance`."""

    engine: Engine
    name: str
    launch: Launch
    host: str
    gateway: Gateway
    labels: dict[str, str]
    # Frees its name and its network, also if the engine could not remove it.
    on_end: Callable[[], Awaitable[None]]
    stdio: Stdio | None
    port: int = GRPC_PORT
    # Held while the relay starts, so that simultaneous calls start one and a stop misses none.
    _changing: asyncio.Lock = field(default_factory=asyncio.Lock)

    def __post_init__(self) -> None:
        self.image_id = self.launch.image_id
        self.resources = self.launch.capability.manifest.resources

    async def apply(self, policy: Policy) -> None:
        self.gateway.apply(policy)
        # An MCP server starts with no hosts, and the relay reports those that it looks up.
        if (policy.allows_something or self.stdio) and not self.gateway.relay_is_up.is_set():
            async with self._changing:
                if not self.gateway.relay_is_up.is_set():
                    await self.engine.run(self._start_relay)
                    await self._await_relay()

    def _start_relay(self, api: docker.APIClient) -> None:
        if ending := self._ending(api):
            raise RuntimeFault(f"The container {ending} before its network was ready.")
        code, uid = [_RELAY_CODE], NOBODY
        settings: JsonObject = {"NetworkMode": f"container:{self.name}"}
        if self.stdio:
            code, uid = [_BOTH, _RELAY_CODE, HELPER_CODE, FILES_FOLDER, "", str(self.port)], UID
            memory = self.launch.helper_megabytes * MIB
            settings |= {"Memory": memory, "MemorySwap": memory, "PidsLimit": 32}
            settings["VolumesFrom"] = [self.name]
        environment = self.gateway.environment
        helper_containers.start(api, self.name, self.labels, code, settings, environment, uid)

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

    async def log_tail(self, since: float = 0) -> str:
        if self.stdio:
            return await self.stdio.log_tail(since)
        output = await self.engine.run(
            lambda api: api.logs(self.name, tail=50, since=since or None)
        )
        return output.decode(errors="replace")

    async def stop(self) -> None:
        async with self._changing:
            try:
                await self._stop()
            finally:
                await self.on_end()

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

"""Starts an MCP server once, in the sandbox, and asks it for its tools."""

import contextlib
import secrets
from collections.abc import Mapping
from ipaddress import IPv4Network
from typing import Any, NamedTuple

from selu_bridge.core.errors import BridgeError
from selu_bridge.core.limits import Limits
from selu_bridge.egress.hosts import HostRule
from selu_bridge.egress.policy import Policy
from selu_bridge.egress.traffic import Traffic
from selu_bridge.manifests.capability import Capability
from selu_bridge.pool.readiness import await_ready
from selu_bridge.protocols.base import Introduction, Invocation
from selu_bridge.protocols.factory import create_client
from selu_bridge.protocols.results import read_result
from selu_bridge.runtimes.base import NotReady, Runtime
from selu_bridge.runtimes.docker.runtime import DockerRuntime
from selu_bridge.runtimes.launch import Launch, Owner


class Listing(NamedTuple):
    """A server's tools as entries of a manifest, and what it says of itself."""

    tools: Any
    introduction: Introduction


class StartFailedError(BridgeError):
    """The server did not get as far as listing its tools."""

    def __init__(self, cause: str, output: str, traffic: Traffic) -> None:
        super().__init__(cause)
        self.output = output
        self.traffic = traffic


async def list_tools(
    runtime: Runtime, capability: Capability, config: Mapping[str, str], limits: Limits
) -> Listing:
    name = f"trial-{secrets.token_hex(4)}"
    policy = Policy(allowed=tuple(map(HostRule.parse, capability.manifest.network.hosts)))
    image = await runtime.image_id(capability) or ""
    launch = Launch(capability, Owner(name, name, name), image, policy, config, is_temporary=True)
    async with contextlib.AsyncExitStack() as stack:
        instance = await runtime.start(launch)
        stack.push_async_callback(instance.stop)
        client = create_client(capability, instance, limits)
        stack.push_async_callback(client.close)
        traffic = stack.enter_context(instance.gateway.watch())
        try:
            await await_ready("The server", instance, client, limits.start_seconds)
        except NotReady as error:
            raise StartFailedError(str(error), await instance.log_tail(), traffic) from None
        request = Invocation(capability.id, "", b"{}", config, name, "", name, is_listing=True)
        reply = await client.list_tools(request, limits.start_seconds)
        return Listing(read_result(reply, limits).value, client.introduction)


async def list_tools_alone(
    subnet: IPv4Network, capability: Capability, config: Mapping[str, str], limits: Limits
) -> Listing:
    """For a command, which has no sidecar's runtime to use."""
    runtime = DockerRuntime(f"trial-{secrets.token_hex(4)}", subnet)
    try:
        return await list_tools(runtime, capability, config, limits)
    finally:
        await runtime.close()

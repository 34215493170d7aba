"""Creates the client for a running capability. A further protocol is added here."""

from collections.abc import Callable

from selu_bridge.core.limits import Limits
from selu_bridge.manifests.capability import Capability
from selu_bridge.protocols.base import ToolClient
from selu_bridge.protocols.grpc.client import GrpcClient
from selu_bridge.protocols.mcp.client import McpClient
from selu_bridge.runtimes.base import Instance

ClientFactory = Callable[[Capability, Instance, Limits], ToolClient]


def create_client(capability: Capability, instance: Instance, limits: Limits) -> ToolClient:
    if instance.stdio:
        return McpClient(instance.stdio, limits, capability.manifest.is_shared)
    return GrpcClient(capability.id, instance.host, instance.port, limits.max_json_bytes)

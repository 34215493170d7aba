"""Creates the client for a running capability. A further protocol is added here."""

from collections.abc import Callable

from selu_bridge.core.limits import Limits
from selu_bridge.manifests.capability import Capability
from selu_bridge.protocols.base import ToolClient
from selu_bridge.protocols.grpc.client import GrpcClient

ClientFactory = Callable[[Capability, str, int, Limits], ToolClient]


def create_client(capability: Capability, host: str, port: int, limits: Limits) -> ToolClient:
    return GrpcClient(capability.id, host, port, limits.max_json_bytes)

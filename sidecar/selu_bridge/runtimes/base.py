"""The interface that every runtime implements. Its methods raise only RuntimeFault."""

from ipaddress import IPv4Network
from pathlib import Path
from typing import Protocol

from selu_bridge.core.errors import BridgeError
from selu_bridge.egress.gateway import Gateway
from selu_bridge.egress.policy import Policy
from selu_bridge.manifests.capability import Capability
from selu_bridge.runtimes.launch import Launch, Volume
from selu_bridge.runtimes.stdio.streams import Stdio


class RuntimeFault(BridgeError):  # noqa: N818 - RuntimeError is taken
    """The runtime could not do what was asked."""


class NotReady(RuntimeFault):
    """A capability did not start, though the runtime works."""


class Instance(Protocol):
    """One started capability: a container, a pod or a process."""

    host: str
    port: int
    image_id: str
    gateway: Gateway
    # Only an MCP server has it.
    stdio: Stdio | None

    async def apply(self, policy: Policy) -> None:
        """Enforces this egress policy from now on. Cheap if the policy has not changed."""

    async def settle(self) -> None:
        """Called once it is ready. Takes back any extra resources that it got for its start."""

    async def ending(self) -> str | None:
        """How it ended, as in "exited with status 1", or None while it runs."""

    async def log_tail(self, since: float = 0) -> str:
        """Its last lines of output, without those from before `since`, in seconds since 1970."""

    async def stop(self) -> None:
        """Removes it and everything of it but its volumes. Harmless if it is already gone."""


class Runtime(Protocol):
    """Starts instances of capabilities, and manages their volumes."""

    name: str
    # What an administrator must know if this runtime does not isolate.
    warning: str | None
    # The range of capabilities' addresses. The API refuses requests from it.
    subnet: IPv4Network | None
    # Whether it enforces a volume's size. If not, the pool measures volumes while they are used.
    caps_volumes: bool

    async def open(self) -> None:
        """Removes what an earlier run of this sidecar left behind, and nothing else."""

    async def ping(self) -> None:
        """Raises if the engine does not answer."""

    async def image_id(self, capability: Capability) -> str | None:
        """The id of the image that would be started now, or None if there is none."""

    async def unmet_needs(self, capability: Capability, image_id: str | None) -> list[str]:
        """Why the capability cannot run here, each reason with its remedy."""

    async def start(self, launch: Launch) -> Instance:
        """Starts an instance, without waiting until it is ready. A failure leaves nothing."""

    async def volume_bytes(self, name: str) -> int:
        """How much the volume holds; 0 if it does not exist."""

    async def remove_volume(self, name: str) -> None:
        """Deletes the volume. Harmless if it is already gone."""

    async def export_volume(self, launch: Launch, volume: Volume, tar: Path) -> None:
        """Writes a plain tar, with the last part of the volume's path as its one top folder."""

    async def import_volume(self, launch: Launch, volume: Volume, tar: Path) -> None:
        """Fills a new volume from such a tar, which the caller must have checked."""

    async def close(self) -> None:
        """Releases its resources. Called after every instance was stopped."""

"""What the pool needs from a runtime. Each method raises RuntimeFault and nothing else."""

from ipaddress import IPv4Network
from pathlib import Path
from typing import Protocol

from selu_bridge.catalog.records import Capability
from selu_bridge.egress.gateway import Gateway
from selu_bridge.egress.policy import Policy
from selu_bridge.errors import BridgeError
from selu_bridge.runtimes.launch import Launch, Owner, Volume


class RuntimeFault(BridgeError):  # noqa: N818 - RuntimeError is taken
    """The runtime could not do what was asked."""


class NotReady(RuntimeFault):
    """A capability did not start, though the runtime works."""


class Instance(Protocol):
    """One started capability."""

    host: str
    port: int
    image_id: str
    gateway: Gateway
    # Whether another replica of the sidecar had started it, and may have called it.
    was_running: bool

    async def apply(self, policy: Policy) -> None:
        """Holds it to this policy from now on. Nearly free if nothing has changed."""

    async def settle(self) -> None:
        """Called once it is ready, to end any allowance that was made for its start."""

    async def ending(self) -> str | None:
        """How it ended, as in "exited with status 1", or None while it runs."""

    async def log_tail(self) -> str:
        """Its last lines of output."""

    async def hand_over(self) -> bool:
        """In place of a stop: leaves it running, if another replica is to take it over."""

    async def stop(self) -> None:
        """Removes it and all that it had, except volumes. Harmless if it is already gone."""


class Runtime(Protocol):
    name: str
    # What an administrator must know if this runtime does not isolate.
    warning: str | None
    # Where capabilities' addresses come from. The API serves no peer in it.
    subnet: IPv4Network | None
    # If not, they are measured while they are used.
    caps_volumes: bool

    async def open(self) -> None:
        """Removes what an earlier run of this sidecar left behind, and nobody else's."""

    async def ping(self) -> None:
        """Raises if the engine does not answer."""

    async def image_id(self, capability: Capability) -> str | None:
        """What would be started now, or None if there is nothing to start."""

    async def unmet_needs(self, capability: Capability, image_id: str | None) -> list[str]:
        """Why it could not run here, each reason with its remedy."""

    async def start(self, launch: Launch) -> Instance:
        """Returns when it is started, not when it is ready. Leaves nothing behind on failure."""

    async def stop_unattended(self, owner: Owner) -> None:
        """Those of a site's instances that a replica has left, and that no call has taken over."""

    async def volume_bytes(self, name: str) -> int:
        """How much the volume holds; 0 if it does not exist."""

    async def remove_volume(self, name: str) -> None:
        """Harmless if it is already gone."""

    async def export_volume(self, launch: Launch, volume: Volume, tar: Path) -> None:
        """Writes a plain tar, with the last part of the volume's path as its one top folder."""

    async def import_volume(self, launch: Launch, volume: Volume, tar: Path) -> None:
        """Fills a new volume from such a tar, which must have been checked."""

    async def drain(self) -> None:
        """For a replica that leaves. Returns when no instance's traffic passes through it."""

    async def close(self) -> None:
        """Called after every instance was stopped."""

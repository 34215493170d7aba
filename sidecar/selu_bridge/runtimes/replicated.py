"""What a runtime adds to `base` if its instances can pass from one replica to another."""

from abc import ABC, abstractmethod

from selu_bridge.runtimes.launch import Owner


class TransferableInstance(ABC):
    """An instance that can outlive the replica of the sidecar that started it."""

    # Whether another replica started it, and so may have called it.
    was_running: bool

    @abstractmethod
    async def hand_over(self) -> bool:
        """Leaves it running for another replica and returns True, or False if it must stop."""


class ReplicatedRuntime(ABC):
    """A runtime that several replicas of the sidecar use at once."""

    @abstractmethod
    async def stop_orphans(self, owner: Owner) -> None:
        """Stops a site's instances that one replica has left and no other has taken over."""

    @abstractmethod
    async def drain(self) -> None:
        """Waits until no instance's traffic passes through this replica."""

"""Limits the size of a capability's published schemas, which references can multiply."""

from selu_bridge.schemas.errors import SchemaError

_BYTES_PER_NODE = 4


class SizeBudget:
    """The schema nodes that one capability may still use. `setting` names what sets `size`."""

    def __init__(self, size: int = 2**20, setting: str = "the limit") -> None:
        self._nodes = size / _BYTES_PER_NODE
        self._setting = setting

    def spend(self, nodes: float) -> None:
        """Subtracts nodes. Raises SchemaError once the budget is used up."""
        self._nodes -= nodes
        if self._nodes < 0:
            raise SchemaError(
                "With each $ref written out, this capability's schemas are too large together. "
                f"Simplify them, or raise {self._setting}."
            )

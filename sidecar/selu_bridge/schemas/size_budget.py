"""Limits the size of a capability's published schemas, which references can multiply."""

import time
from collections.abc import Iterable

from selu_bridge.schemas.errors import SchemaError

_BYTES_PER_NODE = 4
_MAX_RULE_CHARACTERS = 10_000
# What a rule still gets once the capability's characters are used up.
_MIN_RULE_CHARACTERS = 400
# CPU time of the loading thread. It ends whatever work the counts of nodes and text miss.
MAX_SECONDS = 30


class SizeBudget:
    """The nodes, text and time that one capability may still use. `setting` sets `size`."""

    def __init__(self, size: int = 2**20, setting: str = "the limit") -> None:
        self._nodes = size / _BYTES_PER_NODE
        self._characters = size
        self._setting = setting
        self._deadline = time.thread_time() + MAX_SECONDS

    def has_time(self) -> bool:
        return time.thread_time() < self._deadline

    def spend_on_text(self, pieces: Iterable[str]) -> tuple[str, bool]:
        """Joins the pieces of a described rule, as far as allowed. Says whether that was all."""
        most = max(min(self._characters, _MAX_RULE_CHARACTERS), _MIN_RULE_CHARACTERS)
        text = ""
        self.spend(0)
        for piece in pieces:
            text += piece
            if len(text) > most:
                break
        self._characters -= min(len(text), most)
        return (text, True) if len(text) <= most else (f"{text[:most]}…", False)

    def spend(self, nodes: float) -> None:
        """Subtracts nodes. Raises SchemaError once the budget is used up."""
        self._nodes -= nodes
        if self._nodes < 0 or not self.has_time():
            raise SchemaError(
                "With each $ref written out, this capability's schemas are too large together. "
                f"Simplify them, or raise {self._setting}."
            )

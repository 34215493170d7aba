"""Limits the size of a capability's schemas, which references and repeats can multiply."""

from selu_bridge.core.jsontext import JsonObject
from selu_bridge.core.limits import Limits, variable
from selu_bridge.schemas import pattern_cost
from selu_bridge.schemas.errors import SchemaError

MAX_REFERENCES = 5000
_BYTES_PER_NODE = 4
_STATES_PER_BYTE = 4
# The most that one pattern is charged. The regex engine refuses a larger one, with its own message.
_MAX_STATES = 500_000


class SizeBudget:
    """The schema nodes and pattern states that one capability may still use."""

    def __init__(self, limits: Limits | None = None, limit: str = "max_manifest_bytes") -> None:
        size = getattr(limits or Limits(), limit)
        self._nodes = size / _BYTES_PER_NODE
        self._states = size * _STATES_PER_BYTE
        self._remedy = f"Simplify them, or raise {variable(limit)}."

    def spend(self, nodes: float) -> None:
        """Subtracts nodes. Raises SchemaError once the budget is used up."""
        self._nodes -= nodes
        if self._nodes < 0:
            raise SchemaError(
                "With each $ref written out, this capability's schemas are too large together. "
                + self._remedy
            )

    def spend_on_patterns(self, schema: JsonObject) -> list[str]:
        """Charges for the patterns and returns them. Call it first: compiling cannot be stopped."""
        self.spend(0)
        inner = objects_in(schema)
        if sum("$ref" in rules for rules in inner) > MAX_REFERENCES:
            raise SchemaError(f"The schema has over {MAX_REFERENCES:,} references. Simplify it.")
        found = dict.fromkeys(one for rules in inner for one in pattern_cost.patterns_in(rules))
        for pattern in found:
            # A refused pattern is charged too, because estimating it also takes time.
            if self._states >= 0:
                self._states -= min(pattern_cost.states(pattern), _MAX_STATES)
            if self._states < 0:
                raise SchemaError(
                    "With each repeat written out, this capability's patterns are too large "
                    f"together. maxLength costs nothing. {self._remedy}"
                )
        return list(found)


def objects_in(schema: JsonObject) -> list[JsonObject]:
    """Returns every object at any depth, since a $ref can use any of them as a schema."""
    found: list[object] = [schema]
    for value in found:
        if isinstance(value, dict | list):
            found.extend(value.values() if isinstance(value, dict) else value)
    return [value for value in found if isinstance(value, dict)]

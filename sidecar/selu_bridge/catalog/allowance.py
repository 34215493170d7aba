"""What all the schemas of one capability may cost together. A small file can ask for much."""

from selu_bridge.catalog import patterns
from selu_bridge.catalog.problems import SchemaError
from selu_bridge.jsontext import JsonObject
from selu_bridge.limits import Limits, variable

MAX_REFERENCES = 5000
_BYTES_PER_NODE = 4
_STATES_PER_BYTE = 4
# The engine refuses a larger pattern by itself, and names it.
_MAX_STATES = 500_000


class Allowance:
    def __init__(self, limits: Limits | None = None, limit: str = "max_manifest_bytes") -> None:
        size = getattr(limits or Limits(), limit)
        self._nodes = size / _BYTES_PER_NODE
        self._states = size * _STATES_PER_BYTE
        self._remedy = f"Simplify them, or raise {variable(limit)}."

    def spend(self, nodes: float) -> None:
        self._nodes -= nodes
        if self._nodes < 0:
            raise SchemaError(
                "With each $ref written out, this capability's schemas are too large together. "
                + self._remedy
            )

    def admit(self, schema: JsonObject) -> list[str]:
        """Before it is compiled, which nothing can interrupt. Returns its patterns."""
        self.spend(0)
        inner = objects_in(schema)
        if sum("$ref" in rules for rules in inner) > MAX_REFERENCES:
            raise SchemaError(f"The schema has over {MAX_REFERENCES:,} references. Simplify it.")
        found = dict.fromkeys(one for rules in inner for one in patterns.patterns_in(rules))
        for pattern in found:
            # Spent even if it is refused, as finding out has taken time too.
            if self._states >= 0:
                self._states -= min(patterns.states(pattern), _MAX_STATES)
            if self._states < 0:
                raise SchemaError(
                    "With each repeat written out, this capability's patterns are too large "
                    f"together. maxLength costs nothing. {self._remedy}"
                )
        return list(found)


def objects_in(schema: JsonObject) -> list[JsonObject]:
    """All of them, since a $ref can make a schema of any."""
    found: list[object] = [schema]
    for value in found:
        if isinstance(value, dict | list):
            found.extend(value.values() if isinstance(value, dict) else value)
    return [value for value in found if isinstance(value, dict)]

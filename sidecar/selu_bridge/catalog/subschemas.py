"""Reads a schema of any draft as plain lists of rules that must all hold."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import Any, Self
from urllib.parse import unquote

from selu_bridge.catalog.allowance import Allowance
from selu_bridge.catalog.problems import SchemaError
from selu_bridge.jsontext import JsonObject

MAX_NODES = 5000
MAX_DEPTH = 32
# Stands in a part's rules for a $ref to a schema that encloses it.
RECURS = "$recurs"
# The keywords that hold schemas: by what they apply them to, and those that hold them by name.
ON_SELF = {
    "allOf", "anyOf", "oneOf", "not", "if", "then", "else", "dependencies", "dependentSchemas",
}  # fmt: skip
ON_MEMBERS = {"patternProperties", "additionalProperties", "unevaluatedProperties"}
ON_ITEMS = {"items", "prefixItems", "additionalItems", "unevaluatedItems", "contains"}
APPLICATORS = ON_SELF | ON_MEMBERS | ON_ITEMS | {"properties", "propertyNames"}
MAPS = {
    "properties", "patternProperties", "dependencies", "dependentSchemas", "$defs", "definitions",
}  # fmt: skip

# More than a description has room for, so that a cut always shows.
_DESCRIBED_VALUES = 150
_TEXT_PER_NODE = 200
_TEXTS = ("title", "description", "enum", "const", "default", "required", "pattern", "format")
_DRAFT = re.compile(r"draft[-/]0?(\d+)")
_SINCE = {
    6: ("const", "contains", "propertyNames"),
    7: ("if", "then", "else"),
    2019: (
        "dependentRequired", "dependentSchemas", "unevaluatedProperties", "unevaluatedItems",
        "minContains", "maxContains",
    ),
    2020: ("prefixItems",),
}  # fmt: skip


@dataclass(frozen=True)
class Subschema:
    rules: Any
    # What `#` means here.
    resource: JsonObject
    draft: int = 2020
    # The identities of the schemas that references have led through.
    entered: tuple[int, ...] = ()

    @classmethod
    def root(cls, schema: JsonObject) -> Self:
        return cls(schema, schema, _draft(schema, 2020), (id(schema),))

    def child(self, rules: Any) -> "Subschema":
        if isinstance(rules, Subschema):
            return rules
        if isinstance(rules, dict) and (self.draft > 7 or "$ref" not in rules):
            name = rules.get("id" if self.draft == 4 else "$id")
            if isinstance(name, str) and name.partition("#")[0]:
                return Subschema(rules, rules, _draft(rules, self.draft), self.entered)
        return replace(self, rules=rules)

    def target(self) -> "Subschema | None":
        """Where its $ref points. Anchors and addresses are left to the full validator."""
        reference = self.rules.get("$ref")
        if not isinstance(reference, str) or not (reference + "/").startswith("#/"):
            return None
        found = replace(self, rules=self.resource)
        try:
            for step in unquote(reference).split("/")[1:]:
                key = step.replace("~1", "/").replace("~0", "~")
                found = found.child(found.rules[int(key) if isinstance(found.rules, list) else key])
        except (LookupError, TypeError, ValueError):
            return None
        return found

    def in_force(self) -> JsonObject:
        """The rules that count in its draft, spelled as in the newest."""
        if self.draft <= 7 and "$ref" in self.rules:
            said = ("$ref", "title", "description", "default")
            return {key: self.rules[key] for key in said if key in self.rules}
        later = {key for since, keys in _SINCE.items() if since > self.draft for key in keys}
        rules = {key: value for key, value in self.rules.items() if key not in later}
        for flag, bound in (("exclusiveMinimum", "minimum"), ("exclusiveMaximum", "maximum")):
            if isinstance(rules.get(flag), bool) and rules.pop(flag) and bound in rules:
                rules[flag] = rules[bound]
        if isinstance(rules.get("items"), list):
            rules["prefixItems"] = rules.pop("items")
            if "additionalItems" in rules:
                rules["items"] = rules["additionalItems"]
        return rules

    def written_out(self) -> Any:
        """Its beginning, for a description, whose reader cannot look a reference up."""
        return self._written_out(iter(range(_DESCRIBED_VALUES)), ())

    def _written_out(self, budget: Iterator[int], entered: tuple[int, ...]) -> Any:
        if isinstance(self.rules, list):
            items = zip(self.rules, budget, strict=False)
            return [self.child(item)._written_out(budget, entered) for item, _ in items]
        if not isinstance(self.rules, dict):
            return self.rules
        keys = zip(self.rules, budget, strict=False)
        rules = {key: self.child(self.rules[key])._written_out(budget, entered) for key, _ in keys}
        target = self.target() if "$ref" in rules else None
        if target and isinstance(target.rules, dict) and id(target.rules) not in entered:
            del rules["$ref"]
            return target._written_out(budget, (*entered, id(target.rules))) | rules
        return rules


class Flattener:
    """Writes out $ref and allOf, within a budget: references can multiply."""

    def __init__(self, allowance: Allowance) -> None:
        self._allowance = allowance
        self._nodes = 0

    def parts(self, *schemas: Subschema) -> list[Subschema]:
        return [part for schema in schemas for part in self._parts(schema)]

    def _count(self, nodes: int) -> None:
        self._nodes += nodes
        self._allowance.spend(nodes)

    def _parts(self, schema: Subschema) -> list[Subschema]:
        self._count(1)
        if self._nodes > MAX_NODES or len(schema.entered) > MAX_DEPTH:
            raise SchemaError("With each $ref written out, the schema is too large. Simplify it.")
        if not isinstance(schema.rules, dict):
            return [replace(schema, rules={} if schema.rules else {"not": {}})]
        rules = schema.in_force()
        self._count(sum(len(str(rules[key])) for key in _TEXTS if key in rules) // _TEXT_PER_NODE)
        others = [schema.child(member) for member in rules.pop("allOf", [])]
        if target := schema.target():
            del rules["$ref"]
            if id(target.rules) in schema.entered:
                rules[RECURS] = True
            else:
                others.append(replace(target, entered=(*schema.entered, id(target.rules))))
        return [replace(schema, rules=rules), *self.parts(*others)]


def allows_nothing(parts: list[Subschema]) -> bool:
    return any(part.rules.get("not") in ({}, True) for part in parts)


def member_rules(parts: list[Subschema], name: str) -> list[Subschema]:
    """What the parts demand of one property, as far as no pattern has a say."""
    return [
        part.child(part.rules["properties"][name])
        if name in part.rules.get("properties", {})
        else part.child(part.rules["additionalProperties"])
        for part in parts
        if name in part.rules.get("properties", {}) or limits_others(part)
    ]


def limits_others(part: Subschema) -> bool:
    others = part.rules.get("additionalProperties", True)
    return others not in (True, {}) and "patternProperties" not in part.rules


def _draft(schema: JsonObject, otherwise: int) -> int:
    found = _DRAFT.search(str(schema.get("$schema", "")))
    return int(found[1]) if found else otherwise

"""Flattens a schema of any draft into "parts": subschemas that a value must all satisfy."""

import json
import re
from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import Any, Self
from urllib.parse import unquote

from selu_bridge.core.jsontext import JsonObject
from selu_bridge.schemas.errors import SchemaError
from selu_bridge.schemas.size_budget import SizeBudget

MAX_NODES = 5000
MAX_DEPTH = 32
# Replaces a $ref that points to an enclosing schema.
RECURSIVE = "$recurs"
# Keywords that hold subschemas. MAPS hold theirs by name.
APPLICATORS = {
    "allOf", "anyOf", "oneOf", "not", "if", "then", "else", "additionalProperties",
    "unevaluatedProperties", "propertyNames", "items", "prefixItems", "additionalItems",
    "unevaluatedItems", "contains",
}  # fmt: skip
MAPS = {
    "properties", "patternProperties", "dependencies", "dependentSchemas", "$defs", "definitions",
}  # fmt: skip

EXCLUSIVE_BOUNDS = (("exclusiveMinimum", "minimum"), ("exclusiveMaximum", "maximum"))

_TEXT_PER_NODE = 200
_TEXTS = ("title", "description", "enum", "const", "default", "required", "pattern", "format")
_DRAFT = re.compile(r"draft[-/]0?(\d+)")
_ADDED_IN = {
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
    """A schema inside another, with the context that is needed to resolve its references."""

    rules: Any
    # The schema that `#` refers to here.
    resource: JsonObject
    draft: int = 2020
    # The id() of each schema that a reference has led through, to detect recursion.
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
        """Resolves its $ref. Returns None for anchors and URLs, which only the validator reads."""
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

    def effective_rules(self) -> JsonObject:
        """Returns the keywords that apply in its draft, in the newest draft's spelling."""
        if self.draft <= 7 and "$ref" in self.rules:
            kept = ("$ref", "title", "description", "default", "examples", "deprecated")
            return {key: self.rules[key] for key in kept if key in self.rules}
        later = {key for since, keys in _ADDED_IN.items() if since > self.draft for key in keys}
        rules = {key: value for key, value in self.rules.items() if key not in later}
        for flag, bound in EXCLUSIVE_BOUNDS:
            if isinstance(rules.get(flag), bool) and rules.pop(flag) and bound in rules:
                rules[flag] = rules[bound]
        if isinstance(rules.get("items"), list):
            rules["prefixItems"] = rules.pop("items")
            if "additionalItems" in rules:
                rules["items"] = rules["additionalItems"]
        return rules

    def as_json(self, entered: tuple[int, ...] = (), depth: int = 0) -> Iterator[str]:
        """Yields it as JSON with references inlined, piece by piece since that may be endless."""
        if not isinstance(self.rules, dict | list):
            yield json.dumps(self.rules, ensure_ascii=False)
            return
        opening, closing = "{}" if isinstance(self.rules, dict) else "[]"
        yield opening
        for index, (key, member, inside) in enumerate(self._members(entered, depth)):
            yield ", " if index else ""
            yield "" if key is None else f"{json.dumps(key, ensure_ascii=False)}: "
            yield from member.as_json(inside, depth + 1)
        yield closing

    def _members(
        self, entered: tuple[int, ...], depth: int
    ) -> Iterator[tuple[str | None, "Subschema", tuple[int, ...]]]:
        if isinstance(self.rules, list):
            yield from ((None, self.child(item), entered) for item in self.rules)
            return
        target = self.target() if depth + len(entered) < 2 * MAX_DEPTH else None
        if target and isinstance(target.rules, dict) and id(target.rules) not in entered:
            # A keyword that both have is written twice, as both apply.
            yield from target._members((*entered, id(target.rules)), depth)
        else:
            target = None
        for key, value in self.rules.items():
            if key != "$ref" or not target:
                yield key, self.child(value), entered


class Flattener:
    """Inlines $ref and allOf, within a budget because references can multiply the size."""

    def __init__(self, budget: SizeBudget) -> None:
        self._budget = budget
        self._nodes = 0

    def parts(self, *schemas: Subschema) -> list[Subschema]:
        return [part for schema in schemas for part in self._parts(schema)]

    def _count(self, nodes: int) -> None:
        self._nodes += nodes
        self._budget.spend(nodes)

    def _parts(self, schema: Subschema) -> list[Subschema]:
        self._count(1)
        if self._nodes > MAX_NODES or len(schema.entered) > MAX_DEPTH:
            raise SchemaError("With each $ref written out, the schema is too large. Simplify it.")
        if not isinstance(schema.rules, dict):
            return [replace(schema, rules={} if schema.rules else {"not": {}})]
        rules = schema.effective_rules()
        self._count(sum(len(str(rules[key])) for key in _TEXTS if key in rules) // _TEXT_PER_NODE)
        others = [schema.child(member) for member in rules.pop("allOf", [])]
        if target := schema.target():
            del rules["$ref"]
            if id(target.rules) in schema.entered:
                rules[RECURSIVE] = True
            else:
                others.append(replace(target, entered=(*schema.entered, id(target.rules))))
        return [replace(schema, rules=rules), *self.parts(*others)]


def allows_nothing(parts: list[Subschema]) -> bool:
    return any(part.rules.get("not") in ({}, True) for part in parts)


def member_rules(parts: list[Subschema], name: str) -> list[Subschema]:
    """Returns the subschemas that apply to one property, leaving patternProperties aside."""
    return [
        part.child(part.rules["properties"][name])
        if name in part.rules.get("properties", {})
        else part.child(part.rules["additionalProperties"])
        for part in parts
        if name in part.rules.get("properties", {}) or restricts_additional(part)
    ]


def restricts_additional(part: Subschema) -> bool:
    """Whether additionalProperties restricts every property that the part does not name."""
    others = part.rules.get("additionalProperties", True)
    return others not in (True, {}) and "patternProperties" not in part.rules


def _draft(schema: JsonObject, otherwise: int) -> int:
    found = _DRAFT.search(str(schema.get("$schema", "")))
    return int(found[1]) if found else otherwise

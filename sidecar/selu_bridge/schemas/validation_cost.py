"""Estimates whether validating a value would take too long, as the validator cannot be stopped.

Deciding whether a value is valid is cheap, except for patterns. Listing its faults is not: there
may be millions, and nested alternatives multiply them.
"""

from collections import defaultdict
from collections.abc import Container, Iterator
from itertools import repeat
from typing import Any

from selu_bridge.core.jsontext import JsonObject
from selu_bridge.schemas.pattern_cost import patterns_in, steps_per_character
from selu_bridge.schemas.size_budget import objects_in
from selu_bridge.schemas.subschemas import APPLICATORS, ON_ITEMS, ON_MEMBERS, ON_SELF, Subschema

MAX_PATTERN_STEPS = 200_000_000
_MAX_FAULT_BYTES = 4_000_000
_BYTES_PER_FAULT = 400
_MAX_CHECKS = 200_000
_COSTLY = (
    "anyOf", "oneOf", "not", "if", "contains", "unevaluatedProperties", "unevaluatedItems",
    "$dynamicRef", "$recursiveRef",
)  # fmt: skip
_REFERENCES = {"$ref", "$dynamicRef", "$recursiveRef"}
# These apply several rules to one value.
_OVERLAPPING = {"allOf", "patternProperties", "dependencies", "dependentSchemas"}

# A subschema, and the value that it is applied to.
Check = tuple[Subschema, Any]


class _CannotEstimateError(Exception):
    """There are too many checks, or a reference cannot be resolved."""


def can_list_faults(schema: JsonObject, value: object) -> bool:
    """Whether a list of all the value's faults would be small enough to build."""
    size = 0
    try:
        for part, member in _checks(schema, value):
            size += _BYTES_PER_FAULT + len(repr(member)) + len(repr(part.rules))
            if size > _MAX_FAULT_BYTES:
                return False
    except _CannotEstimateError:
        return False
    return True


def costly_keywords(schema: JsonObject) -> tuple[str, ...]:
    """Returns the keywords to ignore to find a first fault cheaply. That only allows more."""
    multiplies = any(
        rules.keys() & (APPLICATORS if "$ref" in rules else _OVERLAPPING)
        for rules in objects_in(schema)
    )
    return (*_COSTLY, "$ref") if multiplies else _COSTLY


def pattern_ancestors(schema: JsonObject) -> set[int]:
    """Returns the id() of each subschema that has a costly pattern or may lead to one."""
    parts, ends, sources = [Subschema.root(schema)], [], defaultdict(list)
    for part in parts:
        rules, target = part.rules, None
        if isinstance(rules, dict):
            target = part.target()
            is_unknown = len(rules.keys() & _REFERENCES) > bool(target)
            if is_unknown or any(map(steps_per_character, patterns_in(rules))):
                ends.append(id(rules))
        values = rules.values() if isinstance(rules, dict) else rules
        inner = [part.child(one) for one in values if isinstance(one, dict | list)]
        parts += inner
        for following in filter(None, [*inner, target]):
            sources[id(following.rules)].append(id(rules))
    for end in ends:
        ends += sources.pop(end, [])
    return set(ends)


def can_match_patterns(schema: JsonObject, ancestors: set[int], value: object) -> bool:
    """Whether matching the schema's patterns against the value takes few enough steps."""
    steps = 0
    try:
        for part, member in _checks(schema, value, ancestors):
            if isinstance(member, str | dict) and (found := list(patterns_in(part.rules))):
                length = len(member) if isinstance(member, str) else sum(map(len, member))
                steps += length * sum(map(steps_per_character, found))
    except _CannotEstimateError:
        return False
    return steps <= MAX_PATTERN_STEPS


def _checks(
    schema: JsonObject, value: object, only: Container[int] | None = None
) -> Iterator[Check]:
    """Yields every check that validation could make, as often as it could make it."""
    pending = [iter([(Subschema.root(schema), value)])]
    for _ in range(_MAX_CHECKS):
        while not (check := next(pending[-1], None)):
            pending.pop()
            if not pending:
                return
        yield check
        rules = check[0].rules
        if isinstance(rules, dict) and (only is None or id(rules) in only):
            pending.append(_nested_checks(*check))
    raise _CannotEstimateError


def _nested_checks(part: Subschema, value: Any) -> Iterator[Check]:
    members = value if isinstance(value, dict) else {}
    for keyword, inner in part.rules.items():
        pairs: Any = ()
        if keyword in _REFERENCES:
            if keyword != "$ref" or not (target := part.target()):
                raise _CannotEstimateError
            yield target, value
        elif keyword == "properties" and isinstance(inner, dict):
            pairs = ((inner[name], members[name]) for name in inner if name in members)
        elif keyword == "propertyNames":
            pairs = zip(repeat(inner), members)
        elif keyword in ON_SELF:
            pairs = zip(_schemas(keyword, inner), repeat(value))
        elif keyword in ON_MEMBERS:
            pairs = _pairs(keyword, inner, part.rules, members)
        elif keyword in ON_ITEMS and isinstance(value, list):
            pairs = zip(inner if isinstance(inner, list) else repeat(inner), value, strict=False)
        yield from ((part.child(rules), member) for rules, member in pairs)


def _pairs(keyword: str, inner: Any, rules: JsonObject, members: JsonObject) -> Iterator[Any]:
    named = rules.get("properties") if keyword != "patternProperties" else None
    for name, member in members.items():
        if not (isinstance(named, dict) and name in named):
            yield from zip(_schemas(keyword, inner), repeat(member))


def _schemas(keyword: str, inner: Any) -> list[Any]:
    if keyword in ("patternProperties", "dependencies", "dependentSchemas"):
        return list(inner.values()) if isinstance(inner, dict) else []
    return inner if isinstance(inner, list) else [inner]

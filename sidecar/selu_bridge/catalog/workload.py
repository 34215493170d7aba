"""Tells beforehand whether checking a value would take too long. The validator cannot be stopped.

Finding out whether a value is valid is cheap, patterns aside. Listing its faults is not: there may
be millions, and choices inside choices multiply them.
"""

from collections import defaultdict
from collections.abc import Container, Iterator
from itertools import repeat
from typing import Any

from selu_bridge.catalog.allowance import objects_in
from selu_bridge.catalog.patterns import patterns_in, steps_per_character
from selu_bridge.catalog.subschemas import APPLICATORS, ON_ITEMS, ON_MEMBERS, ON_SELF, Subschema
from selu_bridge.jsontext import JsonObject

MAX_PATTERN_STEPS = 200_000_000
_MAX_FAULT_BYTES = 4_000_000
_BYTES_PER_FAULT = 400
_MAX_MEETINGS = 200_000
_COSTLY = (
    "anyOf", "oneOf", "not", "if", "contains", "unevaluatedProperties", "unevaluatedItems",
    "$dynamicRef", "$recursiveRef",
)  # fmt: skip
_REFERENCES = {"$ref", "$dynamicRef", "$recursiveRef"}
# These apply several rules to one value.
_OVERLAPPING = {"allOf", "patternProperties", "dependencies", "dependentSchemas"}

Meeting = tuple[Subschema, Any]


class _UnknownError(Exception):
    """There is no telling within bounds."""


def can_list_faults(schema: JsonObject, value: object) -> bool:
    size = 0
    try:
        for part, member in _meetings(schema, value):
            size += _BYTES_PER_FAULT + len(repr(member)) + len(repr(part.rules))
            if size > _MAX_FAULT_BYTES:
                return False
    except _UnknownError:
        return False
    return True


def costly_keywords(schema: JsonObject) -> tuple[str, ...]:
    """Without these the schema only allows more, and a value's first fault is cheap to find."""
    multiplies = any(
        rules.keys() & (APPLICATORS if "$ref" in rules else _OVERLAPPING)
        for rules in objects_in(schema)
    )
    return (*_COSTLY, "$ref") if multiplies else _COSTLY


def ways_to_patterns(schema: JsonObject) -> set[int]:
    """The identities of its parts that hold a pattern with a cost, or may lead to one."""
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


def can_match_patterns(schema: JsonObject, ways: set[int], value: object) -> bool:
    steps = 0
    try:
        for part, member in _meetings(schema, value, ways):
            if isinstance(member, str | dict) and (found := list(patterns_in(part.rules))):
                length = len(member) if isinstance(member, str) else sum(map(len, member))
                steps += length * sum(map(steps_per_character, found))
    except _UnknownError:
        return False
    return steps <= MAX_PATTERN_STEPS


def _meetings(
    schema: JsonObject, value: object, only: Container[int] | None = None
) -> Iterator[Meeting]:
    """Each part of the value with each rule that could be applied to it, as often as it could."""
    pending = [iter([(Subschema.root(schema), value)])]
    for _ in range(_MAX_MEETINGS):
        while not (meeting := next(pending[-1], None)):
            pending.pop()
            if not pending:
                return
        yield meeting
        rules = meeting[0].rules
        if isinstance(rules, dict) and (only is None or id(rules) in only):
            pending.append(_next_meetings(*meeting))
    raise _UnknownError


def _next_meetings(part: Subschema, value: Any) -> Iterator[Meeting]:
    members = value if isinstance(value, dict) else {}
    for keyword, inner in part.rules.items():
        pairs: Any = ()
        if keyword in _REFERENCES:
            if keyword != "$ref" or not (target := part.target()):
                raise _UnknownError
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

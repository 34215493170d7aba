"""Describes in words what a schema allows."""

from typing import Any, NamedTuple, NoReturn

import jsonschema_rs

from selu_bridge.core.jsontext import JsonObject, preview
from selu_bridge.schemas.subschemas import EXCLUSIVE_BOUNDS

TYPES = {
    "array": "a list",
    "boolean": "true or false",
    "integer": "an integer",
    "null": "null",
    "number": "a number",
    "object": "an object",
    "string": "a string",
}
_FORMATS = {
    "date": "a real date as YYYY-MM-DD",
    "date-time": "a date and time as YYYY-MM-DDTHH:MM:SS with Z or an offset",
    "time": "a time as HH:MM:SS with Z or an offset",
    "email": "an email address",
    "uri": "an absolute URI",
    "uuid": "a UUID",
}
_BOUNDS = {
    "minimum": "at least {}",
    "maximum": "at most {}",
    "exclusiveMinimum": "more than {}",
    "exclusiveMaximum": "less than {}",
    "multipleOf": "a multiple of {}",
    "minLength": "a length of at least {}",
    "maxLength": "a length of at most {}",
    "pattern": "matching {}",
    "minItems": "at least {} items",
    "maxItems": "at most {} items",
    "minProperties": "at least {} fields",
    "maxProperties": "at most {} fields",
}
# The keywords that `describe` puts into words.
DESCRIBED = {"type", "enum", "const", "format", *_BOUNDS}
_MAX_CHARACTERS = 400
_MAX_LEVELS = 3


class Rule(NamedTuple):
    """A subschema's keywords, and the resolver for the references in them."""

    keywords: JsonObject
    resolver: jsonschema_rs.Resolver

    def child(self, keywords: Any) -> "Rule":
        """A subschema of this one, merged with those that its $ref and allOf name."""
        merged: JsonObject = {}
        parts, seen = [(keywords, self.resolver)], set()
        for part, resolver in parts:
            if not isinstance(part, dict):
                continue
            merged = part | merged | _joined(part, merged)
            parts += [(member, resolver) for member in part.get("allOf", [])]
            if "$ref" in part and part["$ref"] not in seen:
                seen.add(part["$ref"])
                parts.append(_look_up(resolver, part["$ref"]))
        return Rule(merged, parts[-1][1])

    def at(self, uri: str) -> "Rule":
        keywords, resolver = _look_up(self.resolver, uri)
        return Rule(keywords if isinstance(keywords, dict) else {}, resolver)

    def member(self, name: str) -> "Rule":
        return self.child(self.keywords.get("properties", {}).get(name))

    @property
    def choices(self) -> list[Any]:
        keywords = self.keywords
        return [keywords["const"]] if "const" in keywords else list(keywords.get("enum", []))


def root_rule(schema: JsonObject, uri: str) -> Rule:
    registry = jsonschema_rs.Registry([(uri, schema)], retriever=_never_fetch)
    return Rule(schema, registry.resolver(uri))


def _never_fetch(uri: str) -> NoReturn:
    raise LookupError(uri)


def _look_up(resolver: jsonschema_rs.Resolver, reference: str) -> tuple[Any, Any]:
    try:
        found = resolver.lookup(reference)
    except (jsonschema_rs.ReferencingError, ValueError):
        return None, resolver
    return found.contents, found.resolver


def _joined(one: JsonObject, other: JsonObject) -> JsonObject:
    both: JsonObject = {}
    if "properties" in one and "properties" in other:
        both["properties"] = one["properties"] | other["properties"]
    if "required" in one and "required" in other:
        both["required"] = list(dict.fromkeys(other["required"] + one["required"]))
    return both


def describe_any(rules: list[Rule], levels: int = _MAX_LEVELS) -> str:
    """Describes alternatives. Those that are only lists of values become one list."""
    # zod writes an optional value as a choice of which one allows nothing.
    rules = [rule for rule in rules if rule.keywords.get("not") != {}] or rules
    if len(rules) > 1 and all(rule.choices for rule in rules):
        choices = {repr(choice): choice for rule in rules for choice in rule.choices}
        return _one_of(list(choices.values()))
    return ", or ".join(dict.fromkeys(describe(rule, levels) for rule in rules))


def describe(rule: Rule, levels: int = _MAX_LEVELS) -> str:
    keywords = rule.keywords
    if rule.choices:
        return _one_of(rule.choices)
    branches = keywords.get("anyOf") or keywords.get("oneOf")
    if branches and levels and "type" not in keywords:
        return describe_any(list(map(rule.child, branches)), levels - 1)
    types = keywords.get("type", [])
    kinds = [TYPES[name] for name in ([types] if isinstance(types, str) else types)]
    if "format" in keywords:
        named = _FORMATS.get(keywords["format"], f"text in the format {keywords['format']}")
        kinds = [named if kind == "a string" else kind for kind in kinds] or [named]
    parts = [" or ".join(kinds) or "a value", *_bounds(keywords)]
    if keywords.get("required"):
        parts[0] += f" with {' and '.join(_field(rule, name) for name in keywords['required'])}"
    if levels and (items := _items(rule, levels - 1)):
        parts[0] += f" ({items})"
    # A pattern is hard to read, and the author's description usually explains it.
    hint = keywords.get("description", "").strip().rstrip(".") if "pattern" in keywords else ""
    return ", ".join(parts) + (f" ({hint})" if hint else "")


def _one_of(choices: list[Any]) -> str:
    if len(choices) == 1:
        return preview(choices[0], _MAX_CHARACTERS)
    listed = preview(choices, _MAX_CHARACTERS)
    return f"one of {listed}" + (f" ({len(choices)} values)" if listed.endswith("…") else "")


def _field(rule: Rule, name: str) -> str:
    choices = rule.member(name).choices
    return f"{name}: {preview(choices[0])}" if len(choices) == 1 else name


def _items(rule: Rule, levels: int) -> str:
    items = rule.keywords.get("prefixItems", rule.keywords.get("items"))
    if isinstance(items, list):
        return "; then ".join(describe(rule.child(item), levels) for item in items)
    return f"each item {describe(rule.child(items), levels)}" if items and items is not True else ""


def _bounds(keywords: JsonObject) -> list[str]:
    # Draft 4 makes a bound exclusive with a flag beside it.
    bounds = {key: value for key, value in keywords.items() if not isinstance(value, bool)}
    for flag, bound in EXCLUSIVE_BOUNDS:
        if keywords.get(flag) is True and bound in bounds:
            bounds[flag] = bounds.pop(bound)
    return [text.format(bounds[key]) for key, text in _BOUNDS.items() if key in bounds]

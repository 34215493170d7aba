"""Reads `maximum: "5"` as 5, wherever a schema leaves no doubt that it is no text."""

from typing import Any

from selu_bridge.catalog.source import plain_value
from selu_bridge.catalog.subschemas import APPLICATORS, MAPS
from selu_bridge.jsontext import JsonObject

_NEVER_TEXT = {
    "minimum", "maximum", "exclusiveMinimum", "exclusiveMaximum", "multipleOf", "minLength",
    "maxLength", "minItems", "maxItems", "minContains", "maxContains", "minProperties",
    "maxProperties", "uniqueItems", "readOnly", "writeOnly", "deprecated",
}  # fmt: skip


def unquoted(schema: JsonObject) -> JsonObject:
    """A copy: the pin is of the author's own words."""
    types = schema.get("type", "string")
    admits_text = "string" in (types if isinstance(types, list) else [types])
    copy = dict(schema)
    for keyword, value in schema.items():
        if keyword in MAPS and isinstance(value, dict):
            # A list in a map holds the names of properties.
            copy[keyword] = {k: v if isinstance(v, list) else _inner(v) for k, v in value.items()}
        elif keyword in APPLICATORS:
            copy[keyword] = _inner(value)
        elif keyword in _NEVER_TEXT or (keyword in ("default", "const") and not admits_text):
            copy[keyword] = _bare(value)
        elif keyword == "enum" and isinstance(value, list) and not admits_text:
            copy[keyword] = list(map(_bare, value))
    return copy


def _inner(rules: Any) -> Any:
    if isinstance(rules, list):
        return list(map(_inner, rules))
    return unquoted(rules) if isinstance(rules, dict) else _bare(rules)


def _bare(value: Any) -> Any:
    meant = plain_value(value.strip()) if isinstance(value, str) else None
    return meant if isinstance(meant, int | float) else value

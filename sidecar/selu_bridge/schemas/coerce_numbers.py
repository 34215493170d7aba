"""Reads quoted numbers and booleans in a schema, such as `maximum: "5"`, where no text fits."""

from typing import Any

from selu_bridge.core.jsontext import JsonObject
from selu_bridge.core.yaml_scalars import plain_value
from selu_bridge.schemas.subschemas import APPLICATORS, MAPS

_NEVER_TEXT = {
    "minimum", "maximum", "exclusiveMinimum", "exclusiveMaximum", "multipleOf", "minLength",
    "maxLength", "minItems", "maxItems", "minContains", "maxContains", "minProperties",
    "maxProperties", "uniqueItems", "readOnly", "writeOnly", "deprecated",
}  # fmt: skip


def coerce_numbers(schema: JsonObject) -> JsonObject:
    """Returns a corrected copy. The original must stay unchanged, as the pin hashes it."""
    types = schema.get("type", "string")
    allows_text = "string" in (types if isinstance(types, list) else [types])
    copy = dict(schema)
    for keyword, value in schema.items():
        if keyword in MAPS and isinstance(value, dict):
            # A list in a map holds the names of properties.
            copy[keyword] = {
                k: v if isinstance(v, list) else _coerce_nested(v) for k, v in value.items()
            }
        elif keyword in APPLICATORS:
            copy[keyword] = _coerce_nested(value)
        elif keyword in _NEVER_TEXT or (keyword in ("default", "const") and not allows_text):
            copy[keyword] = _unquote(value)
        elif keyword == "enum" and isinstance(value, list) and not allows_text:
            copy[keyword] = list(map(_unquote, value))
    return copy


def _coerce_nested(rules: Any) -> Any:
    if isinstance(rules, list):
        return list(map(_coerce_nested, rules))
    return coerce_numbers(rules) if isinstance(rules, dict) else _unquote(rules)


def _unquote(value: Any) -> Any:
    parsed = plain_value(value.strip()) if isinstance(value, str) else None
    return parsed if isinstance(parsed, int | float) else value

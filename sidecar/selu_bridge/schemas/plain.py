"""Accepts a small value under a plain schema without a worker process, which would cost more.

A plain schema has only keywords whose work is linear in the value's length, and no recursion. So
its size times that length bounds the work. Whatever is not listed here goes to a worker.
"""

import json
import re
from functools import lru_cache
from typing import Any

import jsonschema_rs

from selu_bridge.core.jsontext import JsonObject
from selu_bridge.schemas.compiler import compile_schema
from selu_bridge.schemas.errors import SchemaError
from selu_bridge.schemas.subschemas import Subschema

MAX_WORK = 2_000_000
_MAX_SIZE = 10_000
_MAX_TEXT_BYTES = 64 * 1024
_PATTERN_BYTES = 4000
# About the number of states that fit into _PATTERN_BYTES.
_PATTERN_SIZE = 200
# Flags and Unicode classes can be slow to compile, however short they are.
_NOT_PLAIN_PATTERN = re.compile(r"\(\?(?!:)|\\[pP]")
# Numbers that 64 bits may not hold are compared a thousand times more slowly.
_LONG_NUMBER = re.compile(r"\d{17}|\de[-+]")
_FORMATS = ("date", "time", "date-time", "email", "uri", "uuid")
_ANNOTATIONS = {"title", "description", "default", "examples", "$schema", "discriminator"}
_ASSERTIONS = {
    "type", "enum", "const", "required", "minimum", "maximum", "exclusiveMinimum",
    "exclusiveMaximum", "minLength", "maxLength", "minItems", "maxItems", "minProperties",
    "maxProperties",
}  # fmt: skip
_MAPS = {"properties", "$defs", "definitions"}
_APPLICATORS = {
    "items", "prefixItems", "additionalItems", "additionalProperties", "propertyNames", "allOf",
    "anyOf", "oneOf",
}  # fmt: skip


def plain_size(schema: JsonObject, text: bytes) -> int | None:
    """The size of its rules with references written out, or None unless it is plain and valid."""
    if len(text) > _MAX_TEXT_BYTES:
        return None
    size, root = 1, Subschema.root(schema)
    pending: list[Any] = [schema]
    for rules in pending:
        for keyword, value in rules.items() if isinstance(rules, dict) else ():
            size += len(keyword)
            if keyword in _ASSERTIONS and not _LONG_NUMBER.search(str(value)):
                size += len(str(value))
            elif keyword == "format" and value in _FORMATS:
                size += len(value)
            elif keyword == "pattern" and not _NOT_PLAIN_PATTERN.search(str(value)):
                size += len(str(value)) + _PATTERN_SIZE
            elif keyword in _MAPS and isinstance(value, dict):
                size += sum(map(len, value))
                pending += value.values()
            elif keyword in _APPLICATORS:
                pending += value if isinstance(value, list) else [value]
            elif keyword == "$ref" and (target := _defined(root.child(rules))):
                pending.append(target.rules)
            elif keyword not in _ANNOTATIONS:
                return None
            if size + len(pending) > _MAX_SIZE:
                return None
    try:
        compile_schema(schema, _PATTERN_BYTES)
    except SchemaError:
        return None
    return size + len(pending)


def _defined(reference: Subschema) -> Subschema | None:
    """The target of a reference, unless a schema with an $id of its own may lie on the way."""
    target = reference.target()
    return target if target and target.resource is reference.resource else None


@lru_cache(256)
def plain_validator(text: bytes) -> jsonschema_rs.Validator:
    return compile_schema(json.loads(text), _PATTERN_BYTES)

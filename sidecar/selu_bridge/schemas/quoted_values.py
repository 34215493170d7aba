"""Reads text such as "2" or "true" as the value that it spells, if nothing is lost by that."""

import re
from collections.abc import Collection
from decimal import Decimal

# Floats hold every integer up to here, and every half.
MAX_EXACT = 2**52

_TYPE_OF = {
    str: "string", int: "integer", float: "number", bool: "boolean", list: "array", dict: "object",
}  # fmt: skip
_INTEGER = re.compile(r"0|-?[1-9][0-9]{0,3999}")
_FLOAT = re.compile(r"-?(0|[1-9][0-9]*)(?=[.eE])(\.[0-9]+)?([eE][-+]?[0-9]{1,3})?")


def json_type(value: object) -> str:
    return _TYPE_OF.get(type(value), "null")


def unquoted(text: str, types: Collection[str]) -> bool | int | float | None:
    """The value of one of these JSON types that the text spells exactly as JSON does, or None."""
    if "string" in types:
        return None
    if text in ("true", "false"):
        return text == "true" if "boolean" in types else None
    if _INTEGER.fullmatch(text):
        return int(text) if "integer" in types or "number" in types else None
    if not _FLOAT.fullmatch(text) or Decimal(text) != Decimal(repr(number := float(text))):
        return None
    if "number" in types:
        return number
    return int(number) if "integer" in types and is_whole(number) else None


def is_whole(value: object) -> bool:
    """Whether it is a float such as 2.0, which stands for exactly one integer."""
    return isinstance(value, float) and value.is_integer() and abs(value) < MAX_EXACT

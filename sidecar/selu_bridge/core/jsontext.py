"""Encodes, hashes and measures JSON values the same way everywhere."""

import hashlib
import json
import re
from typing import Any

from pydantic_core import to_json

JsonObject = dict[str, Any]

_ENCODER = json.JSONEncoder(ensure_ascii=False, allow_nan=False, separators=(",", ":"))
_STRING_OR_INFINITY = re.compile(r'("(?:[^"\\]++|\\.)*+")|Infinity')


def encode(value: object) -> bytes:
    return _ENCODER.encode(value).encode()


def encode_own(value: object) -> bytes:
    """Encodes much faster than `encode`. Only for values that we built and that hold no float."""
    return to_json(value)


def encode_result(value: object) -> bytes:
    """Encodes a tool's result, where infinity (parsed from 1e999) is written back as 1e999."""
    try:
        return encode(value)
    except ValueError:
        text = json.dumps(value, separators=(",", ":"))
        return _STRING_OR_INFINITY.sub(lambda found: found[1] or "1e999", text).encode()


def preview(value: object, length: int = 80) -> str:
    """Returns the value as JSON, cut to a length that fits into a message."""
    text = json.dumps(value, ensure_ascii=False, default=str)
    return text if len(text) <= length else f"{text[:length]}…"


def digest(*parts: object) -> str:
    return hashlib.sha256(json.dumps(parts, sort_keys=True).encode()).hexdigest()


def depth(value: object) -> int:
    levels, level = 0, [value]
    while containers := [item for item in level if isinstance(item, dict | list)]:
        levels += 1
        level = [c for item in containers for c in (item.values() if type(item) is dict else item)]
    return levels

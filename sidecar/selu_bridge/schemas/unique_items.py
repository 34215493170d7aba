"""Replaces the library's uniqueItems, which takes quadratic time on very large integers."""

import json
import re
from typing import Any

import jsonschema_rs

from selu_bridge.core.jsontext import JsonObject

_LARGE_NUMBER = re.compile(r"\d{16}")
_BUILT_IN = jsonschema_rs.Draft202012Validator({"uniqueItems": True})
_SORTED = json.JSONEncoder(sort_keys=True)


class UniqueItems:
    """The uniqueItems keyword, in the form that jsonschema_rs takes for a custom keyword."""

    def __init__(self, _schema: JsonObject, value: Any, _path: object) -> None:
        self._is_enabled = value is True

    def validate(self, instance: Any) -> None:
        if self._is_enabled and isinstance(instance, list) and not _are_unique(instance):
            raise ValueError("an item is there twice")


def _are_unique(items: list[Any]) -> bool:
    text = json.dumps(items)
    if not _LARGE_NUMBER.search(text):
        return _BUILT_IN.is_valid(items)
    plain = json.loads(text, parse_float=_int_if_whole)
    return len(set(map(_SORTED.encode, plain))) == len(items)


def _int_if_whole(text: str) -> float:
    return int(number) if (number := float(text)).is_integer() else number

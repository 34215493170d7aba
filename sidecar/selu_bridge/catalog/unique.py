"""The keyword uniqueItems. The library compares each pair of integers that one float stands for."""

import json
import re
from typing import Any

import jsonschema_rs

from selu_bridge.jsontext import JsonObject

_BEYOND_FLOATS = re.compile(r"\d{16}")
_LIBRARYS = jsonschema_rs.Draft202012Validator({"uniqueItems": True})
_SORTED = json.JSONEncoder(sort_keys=True)


class UniqueItems:
    def __init__(self, _schema: JsonObject, value: Any, _path: object) -> None:
        self._is_wanted = value is True

    def validate(self, instance: Any) -> None:
        if self._is_wanted and isinstance(instance, list) and not _are_unique(instance):
            raise ValueError("an item is there twice")


def _are_unique(items: list[Any]) -> bool:
    text = json.dumps(items)
    if not _BEYOND_FLOATS.search(text):
        return _LIBRARYS.is_valid(items)
    plain = json.loads(text, parse_float=_whole_if_possible)
    return len(set(map(_SORTED.encode, plain))) == len(items)


def _whole_if_possible(text: str) -> float:
    return int(number) if (number := float(text)).is_integer() else number

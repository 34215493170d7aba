"""Shows a meta value as JSON."""

import math
from typing import Any, NamedTuple

import phpserialize

from serialized import damage_in, inner_damage, looks_serialized, read_field, tokens
from wxr import Element, Export
from xmltext import decode, readable

MAX_SHOWN_BYTES = 32 * 1024
# The sidecar refuses a result that is nested more than 64 deep.
_MAX_SHOWN_DEPTH = 40


class Described(NamedTuple):
    """A PHP object's class name and members. No class is loaded or instantiated."""

    name: bytes
    members: dict[bytes | int, Any]


def show(export: Export, field: Element) -> dict[str, object]:
    value = read_field(export.data, field.start, field.end)
    shown: dict[str, object] = {"serialized": value is not None}
    if value and (damage := value.damage or inner_damage(value.data, 0, len(value.data))):
        shown["problem"] = damage
    if field.end - field.start > MAX_SHOWN_BYTES:
        return shown | {"value": export.label(field.start, field.end), "truncated": True}
    if value is None:
        return shown | {"value": readable(decode(export.data, field.start, field.end))}
    return shown | {"value": _plain(bytes(value.data), 0, 0)}


def _load(data: bytes) -> Any:
    """Unserializes. References, enums and custom formats, which phpserialize lacks, become text."""
    known, position = bytearray(), 0
    for kind, start, end, text_start, text_end in tokens(data, 0, len(data)):
        if kind in ("reference", "enum", "custom"):
            text = data[text_start:text_end]
            known += data[position:start] + phpserialize.dumps({f"__{kind}": text})
            position = end
    return phpserialize.loads(bytes(known + data[position:]).strip(), object_hook=Described)


def _plain(value: Any, depth: int, layer: int) -> object:
    if isinstance(value, bytes):
        size = len(value)
        if not looks_serialized(value, 0, size) or damage_in(value, 0, size, layer):
            return readable(value)
        try:
            return _plain(_load(value), depth, layer + 1)
        # The value is valid, but its nesting or one of its numbers is too large for Python.
        except (RecursionError, ValueError):
            return readable(value)
    if isinstance(value, Described):
        value = {b"__class": value.name} | value.members
    if isinstance(value, dict):
        if depth >= _MAX_SHOWN_DEPTH:
            return "(nested too deeply to show)"
        items = {_name(key): _plain(item, depth + 1, layer) for key, item in value.items()}
        return list(items.values()) if list(value) == list(range(len(value))) else items
    return str(value).upper() if isinstance(value, float) and not math.isfinite(value) else value


def _name(key: bytes | int) -> str:
    """PHP writes a protected property as \\0*\\0name and a private one as \\0Class\\0name."""
    return str(key) if isinstance(key, int) else readable(key).lstrip("\0").replace("\0", ":")

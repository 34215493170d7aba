"""Reads and writes a surface file, and compares it with a site's live surface."""

import json
import os
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from selu_bridge.agent.surface import VERSION
from selu_bridge.core.errors import BridgeError
from selu_bridge.core.jsontext import JsonObject, preview

_GROUPS = {"tools": "tool", "others": "ability of another plugin"}
_SHOWN = 200


def write(file: Path, surface: JsonObject) -> None:
    text = json.dumps(surface, indent=2, sort_keys=True, ensure_ascii=False) + "\n"
    file.write_bytes(text.encode())


def read(file: Path) -> JsonObject:
    def invalid(fault: str) -> BridgeError:
        return BridgeError(f"{file} {fault}. Mend it, or make it anew with --write.")

    def without_duplicates(pairs: list[tuple[str, Any]]) -> JsonObject:
        members: JsonObject = {}
        for key, value in pairs:
            if key in members:
                raise invalid(f"has the key {preview(key)} twice")
            members[key] = value
        return members

    try:
        # Given bytes, json also reads byte order marks and UTF-16.
        surface = json.loads(file.read_bytes(), object_pairs_hook=without_duplicates)
        json.dumps(surface, ensure_ascii=False).encode()
    except FileNotFoundError as error:
        raise BridgeError(f"{file} does not exist. Make it with --write.") from error
    except json.JSONDecodeError as error:
        raise invalid(f"is not JSON: {error.msg} in line {error.lineno}") from error
    except (ValueError, RecursionError) as error:
        raise invalid(f"is not readable as JSON: {error}") from error
    if not isinstance(surface, dict) or "version" not in surface:
        raise invalid("is not a surface file: it has no version")
    if surface["version"] != VERSION:
        raise invalid(f"has version {preview(surface['version'])}, and this reads {VERSION}")
    for group in _GROUPS:
        entries = surface.get(group)
        if not isinstance(entries, dict) or any(type(e) is not dict for e in entries.values()):
            raise invalid(f"needs {preview(group)}, an object with an object for each name")
    return surface


def drift(written: JsonObject, live: JsonObject) -> Iterator[str]:
    """Yields one line for each difference between the recorded and the live surface."""
    for group, kind in _GROUPS.items():
        before, now = written[group], live[group]
        for name in sorted(before.keys() | now.keys()):
            if name not in before:
                where = now[name].get("exposure") or ", ".join(now[name]["routes"])
                yield f"+ {name}: new {kind} ({where})"
            elif name not in now:
                yield f"- {name}: this {kind} is gone"
            else:
                yield from (f"~ {name}: {line}" for line in _changes(before[name], now[name], ""))


def _changes(before: JsonObject, now: JsonObject, path: str) -> Iterator[str]:
    for key in sorted(before.keys() | now.keys()):
        old, new = before.get(key), now.get(key)
        if key not in before:
            yield f"{path}{key} is new: {preview(new, _SHOWN)}"
        elif key not in now:
            yield f"{path}{key} is gone, and was {preview(old, _SHOWN)}"
        elif isinstance(old, dict) and isinstance(new, dict):
            yield from _changes(old, new, f"{path}{key}.")
        elif not _same(old, new):
            was, is_now = _excerpts(old, new)
            yield f"{path}{key} was {was}, is {is_now}"


def _same(old: Any, new: Any) -> bool:
    """Compares as JSON does: 1.0 equals 1, but true does not."""
    if isinstance(old, list) and isinstance(new, list):
        return len(old) == len(new) and all(map(_same, old, new))
    if isinstance(old, dict) and isinstance(new, dict):
        return old.keys() == new.keys() and all(_same(old[key], new[key]) for key in old)
    return bool(old == new) and isinstance(old, bool) == isinstance(new, bool)


def _excerpts(*values: object) -> list[str]:
    """Returns each value as JSON. Long values start shortly before their first difference."""
    texts = [json.dumps(value, ensure_ascii=False, sort_keys=True) for value in values]
    common = len(os.path.commonprefix(texts))  # noqa: RUF071
    start = max(common - 40, 0) if max(map(len, texts)) > _SHOWN else 0
    end = start + _SHOWN
    return ["…" * (start > 0) + text[start:end] + "…" * (len(text) > end) for text in texts]

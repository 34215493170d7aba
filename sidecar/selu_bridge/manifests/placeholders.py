"""Writes a site's settings into a tool's description, in place of `{{settings.NAME}}`.

The description is pinned with its placeholders, so changing a setting holds no tool. Only what an
administrator has saved, or the pinned default, gets in this way.
"""

import json
import re

from selu_bridge.core.jsontext import JsonObject

PLACEHOLDER = re.compile(r"\{\{settings\.([\w-]+)\}\}")
MAX_CHARACTERS = 1500


def fill(description: str, rules: JsonObject, values: JsonObject) -> str:
    """`rules` has each setting's schema. A placeholder that names no setting stays as it is."""

    def replacement(found: re.Match[str]) -> str:
        if found[1] not in rules:
            return found[0]
        text = _in_words(values.get(found[1], ""), rules[found[1]]) or "none"
        return text if len(text) <= MAX_CHARACTERS else f"{text[:MAX_CHARACTERS]}…"

    return PLACEHOLDER.sub(replacement, description)


def _in_words(value: object, rule: JsonObject) -> str:
    if isinstance(value, dict):
        return _row(value, rule.get("properties", {}))
    if not isinstance(value, list):
        return " ".join(value.split()) if isinstance(value, str) else json.dumps(value)
    items = [_in_words(item, rule.get("items", {})) for item in value]
    if any(isinstance(item, dict) for item in value):
        return "; ".join(items)
    return " and ".join(filter(None, [", ".join(items[:-1]), *items[-1:]]))


def _row(row: JsonObject, columns: JsonObject) -> str:
    """The first column that has a value, and then the others in brackets with their titles."""
    cells = [
        (rule.get("title", name), text)
        for name, rule in columns.items()
        if not rule.get("readOnly") and (text := _in_words(row.get(name, ""), rule))
    ]
    others = ", ".join(f"{title}: {text}" for title, text in cells[1:])
    return "".join(text for _, text in cells[:1]) + (f" ({others})" if others else "")

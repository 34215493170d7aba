"""Turns the tools that an MCP server lists into entries of a manifest's `tools`."""

import re
from typing import Any

from selu_bridge.core import names
from selu_bridge.core.jsontext import JsonObject, digest

_NAMES_A_FILE = re.compile(r"(^|-)(file\w*|paths?|uris?|dirs?|director(y|ies)|folders?)($|-)")
_HINTS = {"destructiveHint": "destructive", "idempotentHint": "idempotent"}


def digest_of(tool: JsonObject) -> str:
    """Hashes what a server says of a tool. Manifests store it, so this must never change."""
    said = (tool.get(key) for key in ("name", "description", "inputSchema", "annotations"))
    return digest(*said)[:16]


def wraps_its_value(tool: JsonObject) -> bool:
    """Whether its structured result is only `{"result": …}`, as SDKs wrap a text or a list."""
    return list(object_in(object_in(tool.get("outputSchema")).get("properties"))) == ["result"]


def manifest_entry(tool: JsonObject) -> JsonObject:
    hints, schema = object_in(tool.get("annotations")), object_in(tool.get("inputSchema"))
    parameters = object_in(schema.get("properties"))
    only_reads = hints.get("readOnlyHint") is True
    marks: JsonObject = {"read_only": True} if only_reads else {}
    if not only_reads:
        marks |= {key: hints[hint] for hint, key in _HINTS.items() if type(hints.get(hint)) is bool}
    if label := text_in(tool.get("title")) or text_in(hints.get("title")):
        marks["label"] = label
    takes_paths = any(_NAMES_A_FILE.search(names.slug(name)) for name in parameters)
    if takes_paths and "attachments" not in parameters:
        marks["attachments"] = True
    marks["digest"] = digest_of(tool)
    if output := _output_schema(tool):
        marks["output_schema"] = output
    return {
        "name": tool["name"],
        "description": text_in(tool.get("description")) or names.label(tool["name"]),
        "recommended_policy": "allow" if only_reads else "ask",
        "input_schema": schema,
        "bridge": marks,
    }


def _output_schema(tool: JsonObject) -> JsonObject:
    schema = object_in(tool.get("outputSchema"))
    if not wraps_its_value(tool):
        return schema
    shared = {key: schema[key] for key in ("$defs", "definitions") if key in schema}
    return object_in(schema["properties"]["result"]) | shared


def text_in(value: Any) -> str:
    return value.strip().encode(errors="replace").decode() if isinstance(value, str) else ""


def object_in(value: Any) -> JsonObject:
    return value if isinstance(value, dict) else {}

"""Turns one entry of a manifest's `tools` into a record."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from selu_bridge.catalog import names
from selu_bridge.catalog.allowance import Allowance
from selu_bridge.catalog.manifest import ToolSpec
from selu_bridge.catalog.portable import ANYTHING, PortableSchema
from selu_bridge.catalog.problems import (
    Location,
    ManifestError,
    Places,
    Problem,
    SchemaError,
    dotted,
)
from selu_bridge.catalog.quotes import unquoted
from selu_bridge.catalog.records import Tool
from selu_bridge.catalog.sections import read_section, unknown_keys
from selu_bridge.catalog.validation import Validator
from selu_bridge.jsontext import JsonObject

_BESIDE_RESULT = {
    "pending": {
        "type": "object",
        "description": "Given in place of a result while the call is unfinished.",
        "properties": {name: {"type": "string"} for name in ("id", "reason", "message")},
    },
    "notice": {"type": "string"},
    "hosts": {"type": "object"},
}
BACKGROUND = "background"
_BACKGROUND_PARAMETER = {
    "type": "boolean",
    "description": "If true, answers pending at once. selu-bridge__get_call has the result.",
}
_FILES_NOTE = (
    'An attachment\'s artifact_id is the id of a media library item, such as "123", of an '
    "upload, or of a file from an earlier result."
)


@contextmanager
def located(source: Places, at: Location) -> Iterator[None]:
    """Gives a fault inside a schema its line in the manifest."""
    try:
        yield
    except SchemaError as error:
        where = (*at, *error.location)
        raise ManifestError(source.error(where, f"{dotted(where)}: {error}")) from error


def read_tool(
    capability_id: str, entry: Any, source: Places, at: Location, allowance: Allowance
) -> tuple[Tool, list[Problem]]:
    spec = read_section(ToolSpec, entry, source, at)
    if not names.is_usable(spec.name):
        message = f"The name {spec.name!r} is not usable. {names.ADVICE}"
        raise ManifestError(source.error((*at, "name"), message))
    if spec.bridge.read_only and spec.bridge.destructive:
        message = "A tool cannot be both read_only and destructive. Remove one of the two."
        raise ManifestError(source.error((*at, "bridge", "destructive"), message))

    declared_input = unquoted(spec.input_schema)
    portable = PortableSchema(declared_input, allowance)
    with located(source, (*at, "input_schema")):
        arguments = Validator(declared_input, allowance)
        input_schema = portable.for_arguments()
    declared_output = unquoted(spec.bridge.output_schema or {})
    with located(source, (*at, "bridge", "output_schema")):
        result = Validator(declared_output, allowance) if declared_output else None
        output_schema = _envelope(declared_output, allowance)

    if spec.bridge.background:
        if BACKGROUND in input_schema["properties"]:
            message = f"This adds a parameter {BACKGROUND}, which the tool has already. Rename it."
            raise ManifestError(source.error((*at, "bridge", "background"), message))
        input_schema["properties"][BACKGROUND] = _BACKGROUND_PARAMETER

    warnings = list(unknown_keys(spec, source, at))
    warnings += [source.warning((*at, "input_schema", *w), text) for w, text in portable.warnings]
    if spec.recommended_policy not in (None, spec.policy):
        message = f"{spec.recommended_policy!r} counts as {spec.policy}. Use allow, ask or block."
        warnings.append(source.warning((*at, "recommended_policy"), message))

    # Clients show a model the tool's description, but often not that of the schema's root.
    notes = [input_schema.pop("description", "")]
    attachment = input_schema["properties"].get("attachments", {}).get("items", {})
    if "artifact_id" in attachment.get("properties", {}):
        notes.append(_FILES_NOTE)
    tool = Tool(
        spec=spec,
        ability=names.ability_name(capability_id, spec.name),
        mcp_name=names.mcp_name(capability_id, spec.name),
        description=" ".join(filter(None, [spec.description, *notes])),
        input_schema=input_schema,
        output_schema=output_schema,
        arguments=arguments,
        result=result,
    )
    return tool, warnings


def _envelope(declared: JsonObject, allowance: Allowance) -> JsonObject:
    result: JsonObject = ANYTHING
    if declared:
        # Clients raise on a result that misses the schema, and would hide that the work was done.
        unexpected = ANYTHING | {"description": "Only if the tool breaks its own schema."}
        result = {"anyOf": [PortableSchema(declared, allowance).for_result(), unexpected]}
    return {"type": "object", "properties": {"result": result, **_BESIDE_RESULT}}


class NameClaims:
    """Two tools' names can differ and yet give one ability or one MCP name."""

    def __init__(self) -> None:
        self._holders: dict[str, str] = {}

    def claim(self, tool: Tool, source: Places, at: Location) -> None:
        claimed = (tool.ability, tool.mcp_name)
        if clash := next((name for name in claimed if name in self._holders), None):
            message = (
                f"{tool.spec.name} is held back: {self._holders[clash]} already has "
                f"the name {clash}. Rename one of them."
            )
            raise ManifestError(source.error((*at, "name"), message))
        self._holders |= dict.fromkeys(claimed, tool.spec.name)

"""Turns the entries of a manifest's `tools` into `Tool` values."""

from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from dataclasses import replace
from typing import Any

from selu_bridge.core import names
from selu_bridge.core.jsontext import JsonObject
from selu_bridge.lint.tools import ToolDefinition, lint_tools
from selu_bridge.manifests.capability import Tool
from selu_bridge.manifests.models import ToolSpec
from selu_bridge.manifests.parsing.problems import LineIndex, ManifestError, Problem
from selu_bridge.manifests.parsing.sections import read_section, unknown_keys
from selu_bridge.schemas.admission import Admission
from selu_bridge.schemas.coerce_numbers import coerce_numbers
from selu_bridge.schemas.errors import Location, SchemaError, dotted
from selu_bridge.schemas.older_drafts import modernize
from selu_bridge.schemas.portable import ANYTHING, PortableSchema

_ENVELOPE_PROPERTIES = {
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
_FOLDER_NOTE = (
    f"Use paths in {names.FILES_FOLDER}: attachments are put there, and files written there are "
    "returned to the user."
)
_ATTACHMENTS_PARAMETER = {
    "type": "array",
    "description": f"Files to put at {names.FILES_FOLDER}/FILENAME first.",
    "items": {
        "type": "object",
        "properties": {
            "artifact_id": {"type": "string", "description": "The file's id."},
            "filename": {"type": "string", "description": "By default its own."},
        },
        "required": ["artifact_id"],
    },
}


@contextmanager
def schema_errors_at(source: LineIndex, at: Location) -> Iterator[None]:
    """Turns a SchemaError in the schema at `at` into a ManifestError with its line."""
    try:
        yield
    except SchemaError as error:
        where = (*at, *error.location)
        raise ManifestError(source.error(where, f"{dotted(where)}: {error}")) from error


def warnings_at(
    source: LineIndex, at: Location, found: Iterable[tuple[Location, str]]
) -> list[Problem]:
    """Gives the warnings about the schema at `at` their lines."""
    return [source.warning((*at, *where), text) for where, text in found]


def read_tool(
    capability_id: str, entry: Any, source: LineIndex, at: Location, admission: Admission
) -> tuple[Tool, list[Problem]]:
    """Returns the tool and its warnings. Raises ManifestError if it is unusable."""
    spec = read_section(ToolSpec, entry, source, at)
    if not names.is_usable(spec.name):
        message = f"The name {spec.name!r} is not usable. {names.ADVICE}"
        raise ManifestError(source.error((*at, "name"), message))
    if spec.bridge.read_only and spec.bridge.destructive:
        message = "A tool cannot be both read_only and destructive. Remove one of the two."
        raise ManifestError(source.error((*at, "bridge", "destructive"), message))

    declared_input = modernize(coerce_numbers(spec.input_schema))
    if spec.bridge.attachments:
        own = declared_input.get("properties", {})
        if not isinstance(own, dict) or "attachments" in own:
            message = "This adds a parameter attachments, which the tool has already. Remove it."
            raise ManifestError(source.error((*at, "bridge", "attachments"), message))
        declared_input = declared_input | {
            "properties": own | {"attachments": _ATTACHMENTS_PARAMETER}
        }
    portable = PortableSchema(declared_input, admission.budget)
    with schema_errors_at(source, (*at, "input_schema")):
        arguments = admission.admit(declared_input)
        input_schema = portable.for_arguments()
    declared_output = modernize(coerce_numbers(spec.bridge.output_schema or {}))
    portable_output = PortableSchema(declared_output, admission.budget)
    with schema_errors_at(source, (*at, "bridge", "output_schema")):
        result = admission.admit(declared_output) if declared_output else None
        output_schema = _envelope(portable_output.for_result() if declared_output else None)

    if spec.bridge.background:
        if BACKGROUND in input_schema["properties"]:
            message = f"This adds a parameter {BACKGROUND}, which the tool has already. Rename it."
            raise ManifestError(source.error((*at, "bridge", "background"), message))
        input_schema["properties"][BACKGROUND] = _BACKGROUND_PARAMETER

    warnings = list(unknown_keys(spec, source, at))
    warnings += warnings_at(source, (*at, "input_schema"), [*portable.warnings, *portable.losses])
    warnings += warnings_at(source, (*at, "bridge", "output_schema"), portable_output.losses)
    if spec.recommended_policy not in (None, spec.policy):
        message = f"{spec.recommended_policy!r} counts as {spec.policy}. Use allow, ask or block."
        warnings.append(source.warning((*at, "recommended_policy"), message))

    # Clients show a model the tool's description, but often not that of the schema's root.
    notes = [input_schema.pop("description", ""), _FOLDER_NOTE if spec.bridge.attachments else ""]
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


def with_lint_warnings(
    tools: dict[Location, Tool], lines: LineIndex, admission: Admission
) -> dict[str, Tool]:
    """Lints one capability's tools, given by their place in the file, and returns them by name."""
    definitions = [
        ToolDefinition(
            tool.spec.name,
            tool.spec.description,
            tool.spec.input_schema,
            frozenset(tool.input_schema["properties"]),
        )
        for tool in tools.values()
    ]
    linted = {}
    found = lint_tools(definitions, admission.budget.has_time)
    for (at, tool), warnings in zip(tools.items(), found, strict=True):
        problems = tuple(lines.warning((*at, *where), text) for where, text in warnings)
        linted[tool.spec.name] = replace(tool, lint_warnings=problems)
    return linted


def _envelope(declared: JsonObject | None) -> JsonObject:
    """Returns the published output schema, which has the tool's result under `result`."""
    result: JsonObject = ANYTHING
    if declared:
        # Allow any result: clients raise on a mismatch, which would hide that the tool ran.
        unexpected = ANYTHING | {"description": "Only if the tool breaks its own schema."}
        result = {"anyOf": [declared, unexpected]}
    return {"type": "object", "properties": {"result": result, **_ENVELOPE_PROPERTIES}}


class UniqueNames:
    """Refuses a tool whose ability name or MCP name an earlier tool already has."""

    def __init__(self) -> None:
        self._tool_by_name: dict[str, str] = {}

    def add(self, tool: Tool, source: LineIndex, at: Location) -> None:
        wanted = (tool.ability, tool.mcp_name)
        if clash := next((name for name in wanted if name in self._tool_by_name), None):
            message = (
                f"{tool.spec.name} is held back: {self._tool_by_name[clash]} already has "
                f"the name {clash}. Rename one of them."
            )
            raise ManifestError(source.error((*at, "name"), message))
        self._tool_by_name |= dict.fromkeys(wanted, tool.spec.name)

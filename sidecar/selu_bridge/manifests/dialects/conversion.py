"""Reads a manifest in Selu's own form (M1), converts dialect M2 to it and refuses M3."""

import math
from dataclasses import dataclass, field
from typing import Any

from selu_bridge.core.jsontext import JsonObject
from selu_bridge.manifests.dialects.guide_models import GuideManifest, GuideTool
from selu_bridge.manifests.models import Manifest
from selu_bridge.manifests.parsing.problems import LineIndex, ManifestError, Problem
from selu_bridge.manifests.parsing.sections import Section, read_section, unknown_keys
from selu_bridge.manifests.parsing.yaml_loader import YamlFile
from selu_bridge.schemas.errors import Location

_M3_MESSAGE = (
    "This manifest is in the form of Selu's reference page (dialect M3, kind: Capability), which "
    "Selu itself does not load and which names no tool. To convert it, write metadata.name as id "
    "and spec.runtime.image as image; add one entry to tools with a name, a description and "
    "spec.inputs as its input_schema (a JSON Schema); list spec.runtime.env under credentials and "
    "the hosts that it calls under network; remove apiVersion, kind, metadata and spec. Its server "
    "must answer selu.capability.v1.Capability, as in proto/capability.proto."
)
_MIN_MEMORY_MB = 6
_MIN_CORES = 0.01


@dataclass(frozen=True)
class ParsedManifest:
    """A manifest in form M1, with the lines of its keys and the problems found so far."""

    manifest: Manifest
    lines: LineIndex
    problems: list[Problem]
    is_from_guide: bool = False
    # Indexes of tools whose faults are already among the problems.
    broken_tools: set[int] = field(default_factory=set)


class _Converted(Manifest):
    # M2 names no image, so the capability must be built from its Dockerfile.
    image: str = ""


def read_manifest(source: YamlFile, max_tools: int) -> ParsedManifest:
    keys = source.data if isinstance(source.data, dict) else {}
    if "id" not in keys and ("apiVersion" in keys or keys.get("kind") == "Capability"):
        raise ManifestError(
            source.error(("apiVersion" if "apiVersion" in keys else "kind",), _M3_MESSAGE)
        )
    if "id" not in keys and "name" in keys and not _has_input_schema(keys.get("tools")):
        return _from_guide(source, max_tools)
    manifest = read_section(Manifest, source.data, source, ())
    return ParsedManifest(manifest, source, list(unknown_keys(manifest, source, ())))


def _has_input_schema(tools: Any) -> bool:
    return isinstance(tools, list) and any(type(t) is dict and "input_schema" in t for t in tools)


def _from_guide(source: YamlFile, max_tools: int) -> ParsedManifest:
    guide = read_section(GuideManifest, source.data, source, ())
    problems = list(unknown_keys(guide, source, ()))
    origins: dict[Location, Location] = {
        ("id",): ("name",),
        ("resources", "max_memory_mb"): ("resources", "memory"),
        ("resources", "max_cpu_fraction"): ("resources", "cpu"),
        **{("credentials", index): ("env", index) for index in range(len(guide.env))},
    }
    if guide.bridge.timeout_seconds is None:
        origins["bridge", "timeout_seconds"] = ("resources", "timeout")
    tools, broken_tools = list(guide.tools), set()
    # A manifest with more tools is refused as a whole later.
    for index, entry in enumerate(guide.tools[:max_tools]):
        try:
            tool = read_section(GuideTool, entry, source, ("tools", index))
            problems += unknown_keys(tool, source, ("tools", index))
            tools[index] = _tool(tool, source, ("tools", index), origins)
        except ManifestError as error:
            problems += error.problems
            broken_tools.add(index)
    lines = source.with_moved(origins)
    manifest = read_section(_Converted, _manifest(guide) | {"tools": tools}, lines, ())
    return ParsedManifest(manifest, lines, problems, is_from_guide=True, broken_tools=broken_tools)


def _manifest(guide: GuideManifest) -> JsonObject:
    resources = guide.resources
    additions = {
        "label": guide.display_name,
        "description": guide.description,
        "timeout_seconds": resources.timeout,
    }
    return {
        "id": guide.name,
        "class": guide.kind,
        "filesystem": "workspace" if guide.kind == "environment" else "temp",
        "network": guide.network,
        "credentials": [
            variable.model_dump(include={"name", "required", "description"}) | {"scope": "system"}
            for variable in guide.env
        ],
        "resources": {
            "max_memory_mb": max(math.ceil(resources.memory), _MIN_MEMORY_MB),
            "max_cpu_fraction": max(resources.cpu, _MIN_CORES),
        },
        "bridge": additions | _explicit_keys(guide.bridge),
    }


def _explicit_keys(section: Section) -> JsonObject:
    return section.model_dump(exclude_unset=True, exclude=set(section.model_extra or ()))


def _tool(
    tool: GuideTool, source: YamlFile, at: Location, origins: dict[Location, Location]
) -> JsonObject:
    properties: JsonObject = {}
    for index, parameter in enumerate(tool.parameters):
        origin = (*at, "parameters", index)
        if parameter.name in properties:
            message = f"The parameter {parameter.name} is declared twice. Keep one."
            raise ManifestError(source.error(origin, message))
        origins[(*at, "input_schema", "properties", parameter.name)] = origin
        rule = parameter.model_dump(
            include={"type", "description", "default", "enum"}, exclude_unset=True
        )
        # The dialect cannot say what a list holds.
        properties[parameter.name] = rule | ({"items": {}} if parameter.type == "array" else {})
    origins[(*at, "input_schema")] = (*at, "parameters")
    required = [parameter.name for parameter in tool.parameters if parameter.required]
    return {
        "name": tool.name,
        "description": tool.description,
        "input_schema": {"type": "object", "properties": properties, "required": required},
        # The dialect has no policy, and M1's default would switch every tool off.
        "recommended_policy": "allow",
        "bridge": _explicit_keys(tool.bridge),
    }

"""Checks the places where a manifest names one of its own tools or settings."""

from collections.abc import Iterator

from selu_bridge.manifests import views
from selu_bridge.manifests.capability import Tool
from selu_bridge.manifests.models import Manifest
from selu_bridge.manifests.parsing.problems import LineIndex, Problem
from selu_bridge.manifests.placeholders import PLACEHOLDER
from selu_bridge.manifests.settings import Settings
from selu_bridge.schemas.errors import Location


def without_hooks(
    manifest: Manifest, tools: dict[Location, Tool], lines: LineIndex
) -> tuple[dict[Location, Tool], list[Problem]]:
    """Leaves out the entries that are hooks, and each tool that a writing tool would prepare."""
    writing = {tool.spec.name for tool in tools.values() if tool.spec.is_declared_to_write}
    usable, problems = {}, []
    for at, tool in tools.items():
        hook = tool.spec.bridge.prepare
        if hook == tool.spec.name or hook in writing or hook in manifest.bridge.hooks.names:
            message = f"{hook} would run before anyone has approved. Name a hook that only reads."
            problems.append(lines.error((*at, "bridge", "prepare"), message))
        else:
            usable[at] = tool
    hooks = manifest.bridge.hooks.names | {tool.spec.bridge.prepare for tool in usable.values()}
    return {at: tool for at, tool in usable.items() if tool.spec.name not in hooks}, problems


def unknown_settings(
    tools: dict[Location, Tool], settings: Settings, lines: LineIndex
) -> Iterator[Problem]:
    for at, tool in tools.items():
        for name in PLACEHOLDER.findall(tool.description):
            if name not in settings.schema["properties"]:
                message = f"There is no setting {name}, so agents read this placeholder as it is."
                yield lines.warning((*at, "description"), message)


def usable_views(
    manifest: Manifest, tools: dict[str, Tool], lines: LineIndex
) -> tuple[list[views.View], list[Problem]]:
    """Leaves out each view that has a fault."""
    declared = manifest.bridge.views
    faults = list(views.faults(declared, {name: tool.to_json() for name, tool in tools.items()}))
    broken = {at[0] for at, _ in faults}
    problems = [lines.error(("bridge", "views", *at), message) for at, message in faults]
    return [view for index, view in enumerate(declared) if index not in broken], problems

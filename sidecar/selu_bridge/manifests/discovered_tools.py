"""Reads the list of tools that a running container returns."""

from contextlib import closing
from dataclasses import replace

from selu_bridge.core import names
from selu_bridge.core.errors import BridgeError
from selu_bridge.core.jsontext import JsonObject, depth, encode, preview
from selu_bridge.core.limits import Limits, variable
from selu_bridge.manifests.capability import Capability, Tool
from selu_bridge.manifests.parsing.problems import LineIndex, ManifestError, Problem
from selu_bridge.manifests.tools import UniqueNames, read_tool, with_lint_warnings
from selu_bridge.schemas.admission import Admission
from selu_bridge.schemas.errors import Location
from selu_bridge.schemas.worker import SchemaWorker


def with_discovered_tools(
    capability: Capability, answer: object, limits: Limits
) -> tuple[Capability, list[Problem]]:
    """Returns the capability with the tools in `answer`, and the problems of those left out.

    If its manifest lists the tools, the answer can change or drop those, but adds none.
    Raises BridgeError if the list as a whole is unusable.
    """
    manifest, kept = capability.manifest, {}
    asked = "tools/list" if manifest.is_mcp else manifest.discovery_tool_name
    entries = _entries(answer, f"{asked} returned", manifest.is_mcp, limits)
    problems = []
    if manifest.tool_source == "manifest":
        digests = {name: entry["bridge"]["digest"] for name, entry in entries.items()}
        own = capability.tools
        kept = {n: t for n, t in own.items() if t.spec.bridge.digest in (None, digests.get(n))}
        entries = {n: entry for n, entry in entries.items() if n in own and n not in kept}
        if changed := ", ".join(sorted(own.keys() - kept.keys())):
            message = f"The server has changed or dropped {changed} since it was wrapped."
            problems.append(Problem("warning", str(capability.file), 1, message))
    with closing(SchemaWorker(limits)) as worker:
        admission = Admission(worker, limits, "max_json_bytes")
        tools, more = _read_tools(capability, entries, limits, admission)
    return replace(capability, tools=kept | tools), problems + more


def _read_tools(
    capability: Capability, entries: dict[str, JsonObject], limits: Limits, admission: Admission
) -> tuple[dict[str, Tool], list[Problem]]:
    manifest = capability.manifest
    lines, taken = LineIndex(capability.file), UniqueNames()
    tools: dict[Location, Tool] = {}
    problems = []
    lister = None if manifest.is_mcp else manifest.discovery_tool_name
    # Sorted, so that the server's order affects neither the list nor which tool keeps a name.
    for name, entry in sorted(entries.items()):
        if name in (lister, *manifest.bridge.hooks.names):
            continue
        at = (name[:100],)
        try:
            _require_plain_json(entry, lines, at, limits)
            tool, found = read_tool(capability.id, entry, lines, at, admission)
            taken.add(tool, lines, at)
            tools[at] = tool
        except ManifestError as error:
            found = list(error.problems)
        prefix = f"Discovered tool {preview(name)}:"
        problems += [replace(p, message=_encodable(f"{prefix} {p.message}")) for p in found]
    return with_lint_warnings(tools, lines, admission), problems


def _entries(answer: object, prefix: str, is_mcp: bool, limits: Limits) -> dict[str, JsonObject]:
    def invalid(what: str) -> BridgeError:
        return BridgeError(_encodable(f"{prefix} {what}."))

    if not isinstance(answer, list):
        raise invalid(f"{preview(answer)}, which is not a JSON array of tools")
    if len(answer) > limits.max_tools:
        limit = f"{limits.max_tools} ({variable('max_tools')})"
        raise invalid(f"{len(answer)} tools, which is over the limit of {limit}")
    entries: dict[str, JsonObject] = {}
    for entry in answer:
        if not isinstance(entry, dict):
            raise invalid(f"a tool that is not an object: {preview(entry)}")
        for key in ("name", "description", "input_schema"):
            if key not in entry:
                raise invalid(f"a tool with no {key}: {preview(entry)}")
        name = entry["name"].strip() if isinstance(entry["name"], str) else ""
        if not name:
            raise invalid(f"a tool whose name is blank or not text: {preview(entry)}")
        if name in entries:
            raise invalid(f"a duplicate of the tool {preview(name)}")
        policy = entry.get("recommended_policy")
        # Only these keys: a running container may not mark its own tools as read-only.
        entries[name] = {
            "name": name,
            "description": _description(entry["description"], name),
            "input_schema": entry["input_schema"],
            "recommended_policy": policy if policy in ("allow", "ask", "block") else None,
        }
        if is_mcp:
            # Our client has worked these two out, and not the server.
            ours = entry.get("bridge", {})
            entries[name]["bridge"] = {
                "digest": ours.get("digest"),
                "attachments": ours.get("attachments", False),
            }
    return entries


def _description(given: object, name: str) -> object:
    """Replaces a blank description, which Selu accepts and WordPress does not."""
    return names.label(name) if given is None or str(given).strip() == "" else given


def _require_plain_json(entry: JsonObject, lines: LineIndex, at: Location, limits: Limits) -> None:
    """Refuses values that Python's JSON parser accepts but that would break the whole catalog."""
    if depth(entry) > limits.max_json_depth:
        raise ManifestError(lines.error(at, f"Nest no deeper than {limits.max_json_depth} levels."))
    try:
        encode(entry)
    except ValueError as error:
        message = "It holds a number that is not finite, or text that is not Unicode."
        raise ManifestError(lines.error(at, message)) from error


def _encodable(text: str) -> str:
    return text.encode(errors="replace").decode()

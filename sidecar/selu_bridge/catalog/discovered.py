"""The tools that a dynamic capability says it has."""

from dataclasses import replace

from selu_bridge.catalog import names
from selu_bridge.catalog.allowance import Allowance
from selu_bridge.catalog.lint import with_advice
from selu_bridge.catalog.problems import Location, ManifestError, Places, Problem
from selu_bridge.catalog.records import Capability, Tool
from selu_bridge.catalog.tools import NameClaims, read_tool
from selu_bridge.errors import BridgeError
from selu_bridge.jsontext import JsonObject, depth, encode, preview
from selu_bridge.limits import Limits, variable


def with_discovered_tools(
    capability: Capability, answer: object, limits: Limits
) -> tuple[Capability, list[Problem]]:
    """Raises BridgeError if the list as a whole is unusable. A bad tool is held back alone."""
    manifest = capability.manifest
    hooks = manifest.bridge.hooks
    places, claims = Places(capability.file), NameClaims()
    placed: list[tuple[Tool, Location]] = []
    problems = []
    allowance = Allowance(limits, "max_json_bytes")
    entries = _entries(answer, f"{manifest.discovery_tool_name} returned", limits)
    # By name, so that a server's changing order changes no list, nor who wins a clash.
    for name, entry in sorted(entries.items()):
        if name in (manifest.discovery_tool_name, hooks.start, hooks.stop):
            continue
        at = (name[:100],)
        try:
            _require_plain_json(entry, places, at, limits)
            tool, found = read_tool(capability.id, entry, places, at, allowance)
            claims.claim(tool, places, at)
            placed.append((tool, at))
        except ManifestError as error:
            found = list(error.problems)
        lead = f"Discovered tool {preview(name)}:"
        problems += [replace(p, message=_encodable(f"{lead} {p.message}")) for p in found]
    return replace(capability, tools=with_advice(placed, places)), problems


def _entries(answer: object, lead: str, limits: Limits) -> dict[str, JsonObject]:
    def refusal(what: str) -> BridgeError:
        return BridgeError(_encodable(f"{lead} {what}."))

    if not isinstance(answer, list):
        raise refusal(f"{preview(answer)}, which is not a JSON array of tools")
    if len(answer) > limits.max_tools:
        limit = f"{limits.max_tools} ({variable('max_tools')})"
        raise refusal(f"{len(answer)} tools, which is over the limit of {limit}")
    entries: dict[str, JsonObject] = {}
    for entry in answer:
        if not isinstance(entry, dict):
            raise refusal(f"a tool that is not an object: {preview(entry)}")
        for key in ("name", "description", "input_schema"):
            if key not in entry:
                raise refusal(f"a tool with no {key}: {preview(entry)}")
        name = entry["name"].strip() if isinstance(entry["name"], str) else ""
        if not name:
            raise refusal(f"a tool whose name is blank or not text: {preview(entry)}")
        if name in entries:
            raise refusal(f"a duplicate of the tool {preview(name)}")
        policy = entry.get("recommended_policy")
        # Only these keys: a running container may not mark its own tools as read-only.
        entries[name] = {
            "name": name,
            "description": _description(entry["description"], name),
            "input_schema": entry["input_schema"],
            "recommended_policy": policy if policy in ("allow", "ask", "block") else None,
        }
    return entries


def _description(given: object, name: str) -> object:
    """Selu takes a blank one, but WordPress registers no ability without."""
    return names.label(name) if given is None or str(given).strip() == "" else given


def _require_plain_json(entry: JsonObject, places: Places, at: Location, limits: Limits) -> None:
    """Python's parser lets through values that would break the whole catalog."""
    if depth(entry) > limits.max_json_depth:
        raise ManifestError(
            places.error(at, f"Nest no deeper than {limits.max_json_depth} levels.")
        )
    try:
        encode(entry)
    except ValueError as error:
        message = "It holds a number that is not finite, or text that is not Unicode."
        raise ManifestError(places.error(at, message)) from error


def _encodable(text: str) -> str:
    return text.encode(errors="replace").decode()

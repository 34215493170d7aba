"""The command that shows, records and checks what a site offers to agents."""

from pathlib import Path
from typing import Annotated

import typer

from selu_bridge.cli.options import Site, login
from selu_bridge.cli.terminal import say
from selu_bridge.core.jsontext import JsonObject

_SECTIONS = {
    "released": "Released: agents and the site can call these",
    "internal": "Internal: only the site can call these",
    "built-in": "Built in: listed to users who have a released tool",
    "withheld": "Not registered: nobody can call these now",
    "off": "Off",
}


def surface(
    site: Site,
    write: Annotated[
        Path | None, typer.Option(metavar="FILE", help="Record the surface in this file.")
    ] = None,
    check: Annotated[
        Path | None, typer.Option(metavar="FILE", help="Exit 1 if it differs from this file.")
    ] = None,
) -> None:
    """Show a site's internal and released tools, and what other plugins expose.

    Logs in as an administrator, with SELU_BRIDGE_WP_USER and the application password in
    SELU_BRIDGE_WP_PASSWORD.

    Example: selu-bridge surface --site https://shop.example --check surface.json
    """
    import asyncio

    from selu_bridge.agent import surface_file
    from selu_bridge.agent.surface import leaks, read_surface

    if write and check:
        raise typer.BadParameter("Give either --write or --check.")
    written = surface_file.read(check) if check else None
    live = asyncio.run(read_surface(site, *login()))
    drift = list(surface_file.drift(written, live)) if written else []
    if write:
        surface_file.write(write, live)
        say(f"Wrote {write}.")
    elif drift:
        say(f"The site differs from {check}. If that is meant, record it with --write.", "red")
        say("\n".join(drift))
    elif check:
        say(f"The site matches {check}.", "green")
    else:
        _show(live)
    for leak in leaks(live):
        say(f"Warning: {leak}", "yellow")
    raise typer.Exit(1 if drift else 0)


def _show(live: JsonObject) -> None:
    sections: dict[str, list[str]] = {section: [] for section in _SECTIONS}
    for name, tool in sorted(live["tools"].items()):
        is_withheld = not tool["registered"] and tool["exposure"] != "off"
        sections["withheld" if is_withheld else tool["exposure"]].append(_line(name, tool))
    for section, lines in sections.items():
        if lines or section in ("released", "internal"):
            _section(_SECTIONS[section], lines)
    _section("Exposed by other plugins", [_line(*item) for item in sorted(live["others"].items())])
    released, internal = len(sections["released"]), len(sections["internal"])
    say(f"The site can call {released + internal} of our tools, and agents {released} of those.")


def _section(title: str, lines: list[str]) -> None:
    say(f"{title} ({len(lines)})", "bold")
    say("".join(f"  {line}\n" for line in lines))


def _line(name: str, tool: JsonObject) -> str:
    if tool.get("registered") is False:
        reason = f"is {tool['exposure']}. {tool['withheld'] or ''}".strip()
        return name if tool["exposure"] == "off" else f"{name} {reason}"
    notes = [mark for mark, is_set in tool.get("annotations", {}).items() if is_set]
    if "roles" in tool:
        notes += [f"roles: {', '.join(tool['roles']) or 'none'}", f"confirm: {tool['confirm']}"]
    notes += [f"on {', '.join(tool['routes'])}"] if tool["routes"] else []
    return f"{name}{_parameters(tool.get('input_schema'))}\n      {'; '.join(notes)}".rstrip()


def _parameters(schema: object) -> str:
    """Formats a schema as a signature. Another plugin's schema may have any shape."""
    if not isinstance(schema, dict) or not isinstance(schema.get("properties"), dict):
        return "()"
    required = schema["required"] if isinstance(schema.get("required"), list) else []
    listed = []
    for name, rule in schema["properties"].items():
        kind = rule.get("type", "any") if isinstance(rule, dict) else "any"
        kinds = "|".join(map(str, kind)) if isinstance(kind, list) else kind
        listed.append(f"{name}{'' if name in required else '?'}: {kinds}")
    return f"({', '.join(listed)})"

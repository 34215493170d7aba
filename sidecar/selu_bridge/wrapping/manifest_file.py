"""Writes the manifest of a wrapped server."""

from pathlib import Path
from typing import Any

import yaml

from selu_bridge.core.errors import BridgeError
from selu_bridge.core.jsontext import JsonObject
from selu_bridge.core.limits import Limits
from selu_bridge.core.yaml_scalars import plain_value
from selu_bridge.manifests.capability import Capability, Catalog
from selu_bridge.manifests.loader import load_catalog
from selu_bridge.wrapping.server import Server

MEMORY_MB = 512
_TOOLS_COMMENT = (
    "# As the server listed them. You may edit or delete any. `read_only` and the other marks are\n"
    "# the server's own word, and by `digest` the sidecar notices when it changes a tool.\n"
)


class _Dumper(yaml.SafeDumper):
    """Writes lines of text as a block, and quotes text that YAML 1.2 would read as a number."""

    def ignore_aliases(self, data: Any) -> bool:
        return True

    def represent_text(self, text: str) -> yaml.ScalarNode:
        style = "|" if "\n" in text else None if plain_value(text) == text else "'"
        return self.represent_scalar("tag:yaml.org,2002:str", text, style)


_Dumper.add_representer(str, _Dumper.represent_text)


def _dump(value: JsonObject) -> str:
    return yaml.dump(value, Dumper=_Dumper, sort_keys=False, allow_unicode=True, width=100)


def manifest_for(server: Server, image: str, entrypoint: list[str], limits: Limits) -> JsonObject:
    """Everything but the tools."""
    secret = {name: one for name, one in server.variables.items() if one.is_secret}
    plain = {name: one for name, one in server.variables.items() if not one.is_secret}
    properties = {
        name: _present(type="string", title=name, description=one.description, default=one.default)
        for name, one in plain.items()
    }
    required = [name for name, one in plain.items() if one.is_required and one.default is None]
    return _present(
        id=server.id,
        image=image,
        resources={
            "max_memory_mb": min(MEMORY_MB, limits.max_memory_mb),
            "max_cpu_fraction": min(1, limits.max_cpus),
            "pids_limit": min(128, limits.max_pids),
        },
        network={"mode": "allowlist", "hosts": server.hosts},
        credentials=[
            {"name": name, "scope": "system", "required": one.is_required}
            | _present(description=one.description)
            for name, one in secret.items()
        ],
        bridge=_present(
            protocol="mcp",
            label=server.label,
            description=server.description,
            entrypoint=entrypoint,
            command=None if server.kind == "docker" else ["sh", "run.sh", *entrypoint],
            args=server.args,
            settings=properties
            and _present(type="object", properties=properties, required=required),
        ),
    )


def write_manifest(
    folder: Path, source: str, manifest: JsonObject, tools: list[JsonObject], limits: Limits
) -> tuple[Capability, list[str]]:
    """Returns the capability, and a note for each tool that cannot be used and was left out."""
    catalog = _write(folder, source, manifest, tools, limits)
    [capability] = catalog.capabilities.values()
    if not catalog.has_errors:
        return capability, []
    faults = [problem.message for problem in catalog.problems if problem.severity == "error"]
    left_out = [tool["name"] for tool in tools if tool["name"] not in capability.tools]
    usable = [tool for tool in tools if tool["name"] in capability.tools]
    _write(folder, source, manifest, usable, limits)
    return capability, [f"These tools were left out: {', '.join(left_out)}.", *faults]


def _write(
    folder: Path, source: str, manifest: JsonObject, tools: list[JsonObject], limits: Limits
) -> Catalog:
    head = f"# The MCP server {source!r}, wrapped by selu-bridge.\n"
    text = head + _dump(manifest) + _TOOLS_COMMENT + _dump({"tools": tools})
    (folder / "manifest.yaml").write_text(text, "utf-8")
    catalog = load_catalog([folder], limits)
    if not catalog.capabilities:
        raise BridgeError(" ".join(p.message for p in catalog.problems if p.severity == "error"))
    return catalog


def _present(**keys: object) -> JsonObject:
    return {key: value for key, value in keys.items() if value}

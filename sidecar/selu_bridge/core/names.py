"""The names that WordPress and MCP clients know a tool by."""

import hashlib
import re

RESERVED_IDS = frozenset({"core", "selu-bridge", "mcp-adapter"})
MAX_MCP_NAME = 40
# Where an MCP server finds attachments, and leaves files for its user.
FILES_FOLDER = "/files"
ADVICE = "Use at most 100 characters, with a letter or digit from a-z and 0-9 and no slash."

_CAMEL_BOUNDARY = re.compile(r"(?<=[a-z0-9])(?=[A-Z])|(?<=[A-Z])(?=[A-Z][a-z])")


def _words(name: str) -> list[str]:
    return re.findall(r"[a-z0-9]+", _CAMEL_BOUNDARY.sub(" ", name).lower())


def is_usable(name: str) -> bool:
    """Whether it can be a capability id or a tool name, which also appear in the API's paths."""
    return bool(_words(name)) and len(name) <= 100 and "/" not in name and name.isprintable()


def slug(name: str) -> str:
    return "-".join(_words(name))


def label(name: str) -> str:
    return " ".join(_words(name)).capitalize()


def ability_name(capability_id: str, tool: str) -> str:
    return f"{slug(capability_id)}/{slug(tool)}"


def mcp_name(capability_id: str, tool: str) -> str:
    name = f"{slug(capability_id)}__{'_'.join(_words(tool))}"
    if len(name) <= MAX_MCP_NAME:
        return name
    suffix = hashlib.sha256(f"{capability_id}/{tool}".encode()).hexdigest()[:6]
    return f"{name[: MAX_MCP_NAME - 7]}-{suffix}"

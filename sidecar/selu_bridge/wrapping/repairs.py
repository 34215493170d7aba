"""Mends the common reasons why a package does not install or start."""

import re

from selu_bridge.wrapping.server import Server

_SYSTEM_PACKAGES = {
    r"Bad git executable|\bgit\W{1,3}(command )?not found|spawn git ENOENT": ["git"],
    r"'(\S+-)?(gcc|g\+\+|cc|c\+\+)' failed: No such file|gyp ERR! (find|stack.*not found)": [
        "build-essential",
        "python3-dev",
    ],
}
_LIBRARY_MISMATCH = re.compile(r"^(Import|ModuleNotFound|Attribute|Type)Error\b", re.MULTILINE)
_OLDER_MCP = "mcp<2"


def repair(server: Server, output: str, versions: dict[str, str], own_version: str) -> str | None:
    """Changes what is installed, if its output shows how. Returns what to say of it."""
    for pattern, packages in _SYSTEM_PACKAGES.items():
        lacking = [name for name in packages if name not in server.system_packages]
        if lacking and re.search(pattern, output):
            server.system_packages += lacking
            return f"It needs {' and '.join(lacking)}. Adding that"
    has_newer_mcp = not versions.get("mcp", "1.").startswith(("0.", "1."))
    if (
        has_newer_mcp
        and _OLDER_MCP not in server.more_packages
        and _LIBRARY_MISMATCH.search(output)
    ):
        server.more_packages.append(_OLDER_MCP)
        if server.package == server.name and re.fullmatch(r"[\w.+!]+", own_version):
            # Or else an older release of the server would be taken to satisfy it.
            server.package += f"=={own_version}"
        return f"It does not start with mcp {versions['mcp']}. Trying {_OLDER_MCP}"
    return None


def other_arguments(server: Server, output: str) -> list[str] | None:
    """The arguments to try next, if its usage text shows that it must be told to use stdio."""
    offers_stdio = re.search(r"[{\[(|,]\s*stdio\b|^\s+stdio\s", output, re.MULTILINE)
    if "usage:" not in output.lower() or not offers_stdio or "stdio" in server.args:
        return None
    return [*server.args, *(["--transport"] if "--transport" in output else []), "stdio"]

"""The command that writes a capability folder for an MCP server."""

import shlex
import shutil
from pathlib import Path
from typing import Annotated

import typer

from selu_bridge.cli import options
from selu_bridge.cli.terminal import say
from selu_bridge.core.environment import DEFAULT_SUBNET
from selu_bridge.core.errors import BridgeError

_SOURCE = (
    "uvx://PACKAGE, npx://PACKAGE, an image, or a server.json or mcpServers snippet: as a file, as "
    "text, or as - for standard input."
)


def wrap(
    source: Annotated[str, typer.Argument(metavar="SOURCE", help=_SOURCE)],
    arguments: options.ServerArguments = None,
    wanted_id: options.ServerId = None,
    into: Annotated[
        Path, typer.Option(metavar="DIR", help="Where the new folder goes.", file_okay=False)
    ] = Path(),
    env: options.ServerVariables = None,
    system_package: options.SystemPackages = None,
    host: options.ServerHosts = None,
    subnet: options.Subnet = DEFAULT_SUBNET,
) -> None:
    """Write a capability folder for an MCP server, with locked versions and its tools.

    The server is built and started once, in the sandbox.

    Example: selu-bridge wrap uvx://mcp-server-time
    """
    from selu_bridge.cli import servers

    server = servers.read_server(source, wanted_id, arguments, env, system_package, host)
    folder = into if into.name == server.id else into / server.id
    if folder.exists() and (folder.is_file() or any(folder.iterdir())):
        raise BridgeError(f"{folder} exists already. Delete it, or choose another --id or --into.")
    folder.mkdir(parents=True, exist_ok=True)
    try:
        capability = servers.wrapper(server, subnet, folder.resolve()).wrap()
    except BaseException:
        shutil.rmtree(folder)
        raise
    servers.show_notes(server)
    reading = sum(tool.spec.bridge.read_only for tool in capability.tools.values())
    say(f"Wrote {folder}. Tools: {len(capability.tools)}, of which {reading} only read.", "green")
    say(f"  To see them:   selu-bridge check {shlex.quote(str(folder))}")
    say(f"  To install it: selu-bridge install {shlex.quote(str(folder))}")

"""What `wrap`, `install` and `update` share for an MCP server."""

import asyncio
import sys
from collections.abc import Mapping
from pathlib import Path

from selu_bridge.authoring.call_tool import read_pairs
from selu_bridge.cli.terminal import note
from selu_bridge.core import names
from selu_bridge.core.errors import BridgeError
from selu_bridge.core.limits import Limits
from selu_bridge.images.for_wrapping import OperatorImages
from selu_bridge.manifests.capability import Capability
from selu_bridge.runtimes.docker.networks import parse_subnet
from selu_bridge.wrapping import sources, values
from selu_bridge.wrapping.server import Server
from selu_bridge.wrapping.trial import Listing, list_tools_alone
from selu_bridge.wrapping.wrapper import Wrapper

_REMEDY = (
    "Its README may say what it needs. Give arguments after --, a variable with --env NAME=VALUE, "
    "a program with --system-package NAME, and a host for its start with --host HOST."
)


def read_server(
    source: str,
    wanted_id: str | None,
    arguments: list[str] | None,
    env: list[str] | None,
    system_packages: list[str] | None,
    hosts: list[str] | None,
) -> Server:
    if wanted_id is not None and (
        not names.is_usable(wanted_id) or names.slug(wanted_id) in names.RESERVED_IDS
    ):
        raise BridgeError(f"The id {wanted_id!r} is not usable, or is reserved. {names.ADVICE}")
    if source == "-":
        server = sources.read_pasted(sys.stdin.read(sources.MAX_CHARACTERS + 1), wanted_id)
    else:
        server = sources.read_argument(source, wanted_id)
    for name, value in read_pairs(env or [], "--env").items():
        values.add_variable(server, name, value, is_typed=True)
    values.add_arguments(server, arguments or [], is_typed=True)
    server.add_system_packages(system_packages or [])
    server.hosts = hosts or []
    return server


def wrapper(server: Server, subnet: str, folder: Path) -> Wrapper:
    limits, addresses = Limits.from_environment(), parse_subnet(subnet)

    def trial(capability: Capability, config: Mapping[str, str]) -> Listing:
        return asyncio.run(list_tools_alone(addresses, capability, config, limits))

    return Wrapper(server, folder, OperatorImages(note), trial, limits, _REMEDY)


def show_notes(server: Server) -> None:
    for text in dict.fromkeys(server.notes):
        note(text)
    if secret := [name for name, one in server.variables.items() if one.is_secret]:
        note(f"No value of {', '.join(secret)} was stored. Enter each as a credential in wp-admin.")

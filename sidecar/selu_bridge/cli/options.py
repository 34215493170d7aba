"""Options that several commands share."""

import os
from pathlib import Path
from typing import Annotated, Literal

import typer

from selu_bridge.core.environment import default_state_folder
from selu_bridge.core.errors import BridgeError
from selu_bridge.state.folder import State

LocalRuntimeName = Literal["docker", "process"]
RuntimeName = Literal["docker", "process", "kubernetes"]

StateFolder = Annotated[
    Path | None,
    typer.Option(
        envvar="SELU_BRIDGE_STATE",
        metavar="DIR",
        help="The sidecar's state folder. [default: ~/.local/state/selu-bridge]",
    ),
]
_RUNTIME = typer.Option(envvar="SELU_BRIDGE_RUNTIME", help="process isolates nothing.")
LocalRuntime = Annotated[LocalRuntimeName, _RUNTIME]
AnyRuntime = Annotated[RuntimeName, _RUNTIME]
Subnet = Annotated[
    str, typer.Option(envvar="SELU_BRIDGE_SUBNET", help="Unused addresses for containers.")
]
PrivateHosts = Annotated[
    list[str] | None,
    typer.Option(
        envvar="SELU_BRIDGE_PRIVATE_HOST",
        metavar="HOST[:PORT]",
        help="A granted host or a registry that may lead to a private address. May be repeated.",
    ),
]
Site = Annotated[
    str, typer.Option(envvar="SELU_BRIDGE_SITE", metavar="URL", help="The site's address.")
]
Config = Annotated[
    list[str] | None, typer.Option(metavar="NAME=VALUE", help="A setting or a credential.")
]
ServerArguments = Annotated[
    list[str] | None, typer.Argument(metavar="[-- ARG...]", help="For the MCP server.")
]
ServerId = Annotated[
    str | None, typer.Option("--id", help="The MCP server's id. [default: from its name]")
]
ServerVariables = Annotated[
    list[str] | None,
    typer.Option(metavar="NAME=VALUE", help="A variable of the MCP server. No secret is stored."),
]
SystemPackages = Annotated[
    list[str] | None, typer.Option(metavar="NAME", help="A Debian package that the server needs.")
]
ServerHosts = Annotated[
    list[str] | None,
    typer.Option("--host", metavar="HOST", help="A host that the server asks to reach."),
]
AsJson = Annotated[bool, typer.Option("--json", help="Print JSON.")]


def state_in(folder: Path | None) -> State:
    return State(folder or default_state_folder())


def login() -> tuple[str, str]:
    user, password = (os.environ.get(f"SELU_BRIDGE_WP_{name}") for name in ("USER", "PASSWORD"))
    if not user or not password:
        raise BridgeError(
            "Set SELU_BRIDGE_WP_USER to a WordPress login and SELU_BRIDGE_WP_PASSWORD to its "
            "password from Selu Bridge > Connect an agent, or to an application password."
        )
    return user.strip(), password.strip()

"""The entry point."""

import sys
from typing import Annotated

import typer

from selu_bridge.cli import (
    access,
    agent,
    author,
    capabilities,
    doctor,
    operate,
    packages,
    serve,
    site,
    surface,
)
from selu_bridge.cli.terminal import complain
from selu_bridge.environment import VERSION, trim_variables
from selu_bridge.errors import BridgeError

app = typer.Typer(
    no_args_is_help=True,
    add_completion=False,
    rich_markup_mode=None,
    pretty_exceptions_enable=False,
    context_settings={"help_option_names": ["-h", "--help"]},
)
_GROUPS = (site, serve, access, operate, doctor, author, capabilities, packages, agent, surface)
for module in _GROUPS:
    for name, command in module.COMMANDS.items():
        app.command(name)(command)

_tenant = typer.Typer(
    no_args_is_help=True,
    help="Keep several customers apart on one sidecar.\n\nExample: selu-bridge tenant add bakery",
)
app.add_typer(_tenant, name="tenant")
for name, command in access.TENANT_COMMANDS.items():
    _tenant.command(name)(command)


def _show_version(wanted: bool) -> None:
    if wanted:
        typer.echo(VERSION)
        raise typer.Exit


@app.callback()
def _options(
    version: Annotated[
        bool, typer.Option("--version", callback=_show_version, help="Print the version.")
    ] = False,
) -> None:
    """Gives a WordPress site's AI agents real tools that run in containers."""


def main() -> None:
    trim_variables()
    try:
        app(prog_name="selu-bridge")
    except BridgeError as error:
        complain(str(error))
        sys.exit(1)
    except OSError as error:
        complain(f"{error.filename}: {error.strerror}." if error.filename else str(error))
        sys.exit(1)

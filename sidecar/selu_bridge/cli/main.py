"""The entry point, which registers the commands and turns errors into exit codes."""

import sys
from collections.abc import Callable
from typing import Annotated

import typer

from selu_bridge.cli.commands import authoring, operations, packages, site, tenants
from selu_bridge.cli.commands.doctor import doctor
from selu_bridge.cli.commands.serve import serve
from selu_bridge.cli.commands.surface import surface
from selu_bridge.cli.commands.wrap import wrap
from selu_bridge.cli.terminal import complain
from selu_bridge.core.environment import VERSION, trim_variables
from selu_bridge.core.errors import BridgeError

app = typer.Typer(
    no_args_is_help=True,
    add_completion=False,
    rich_markup_mode=None,
    pretty_exceptions_enable=False,
    context_settings={"help_option_names": ["-h", "--help"]},
)
# In the order of --help. Each is named after its function.
_COMMANDS: list[Callable[..., None]] = [
    site.demo, site.plugin_zip, site.mcp, serve, tenants.pair,
    operations.status, operations.backup, operations.restore, doctor,
    authoring.new, wrap, authoring.call, authoring.schema, authoring.check, authoring.build,
    packages.install, packages.update, packages.withdraw, packages.remove, packages.list_,
    site.agent, surface,
]  # fmt: skip
_tenant = typer.Typer(
    no_args_is_help=True,
    help="Keep several customers apart on one sidecar.\n\nExample: selu-bridge tenant add bakery",
)
app.add_typer(_tenant, name="tenant")


def _register(group: typer.Typer, *commands: Callable[..., None]) -> None:
    for command in commands:
        group.command(command.__name__.strip("_").replace("_", "-"))(command)


_register(app, *_COMMANDS)
_register(_tenant, tenants.add, tenants.list_, tenants.remove, tenants.revoke)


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

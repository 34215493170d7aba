"""The entry point, which registers the commands and turns errors into exit codes."""

import functools
import io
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
from selu_bridge.core.remedies import advise_for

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
    packages.install, packages.update, packages.versions, packages.withdraw, packages.remove,
    packages.list_, site.agent, surface,
]  # fmt: skip
# These only talk to a site, and so import nothing that Windows lacks.
_PORTABLE = (site.mcp, site.agent, surface)
_tenant = typer.Typer(
    no_args_is_help=True,
    help="Keep several customers apart on one sidecar.\n\nExample: selu-bridge tenant add bakery",
)
app.add_typer(_tenant, name="tenant")


def _register(group: typer.Typer, *commands: Callable[..., None]) -> None:
    for command in commands:
        name = command.__name__.strip("_").replace("_", "-")
        group.command(name)(_started(command, name if group is app else f"tenant {name}"))


def _started(command: Callable[..., None], name: str) -> Callable[..., None]:
    """The command, after the steps that come before each."""

    @functools.wraps(command)
    def run(**options: object) -> None:
        advise_for(name)
        if command not in _PORTABLE:
            _require_unix(name)
        command(**options)

    return run


def _require_unix(name: str) -> None:
    try:
        import fcntl  # noqa: F401
    except ImportError:
        raise BridgeError(
            f"selu-bridge {name} needs Linux. Run it there, in WSL 2 or in the sidecar's "
            "container. Only mcp, agent and surface run on this system."
        ) from None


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
    # On Windows, a pipe or a file would get the system's code page.
    for stream in (sys.stdin, sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(encoding="utf-8", errors=stream.errors)
    try:
        # Or else a * or ? in an agent's wish would be read as a pattern of file names.
        app(prog_name="selu-bridge", windows_expand_args=False)
    except BridgeError as error:
        complain(str(error))
        sys.exit(1)
    except OSError as error:
        complain(f"{error.filename}: {error.strerror}." if error.filename else str(error))
        sys.exit(1)

"""Commands that install, update, remove and list packages."""

import shlex
import time
from collections.abc import Iterator
from contextlib import contextmanager
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from selu_bridge.cli import options
from selu_bridge.cli.options import RuntimeName, StateFolder, state_in
from selu_bridge.cli.terminal import say
from selu_bridge.core.environment import DEFAULT_SUBNET
from selu_bridge.core.errors import BridgeError
from selu_bridge.core.limits import Limits
from selu_bridge.state.site_versions import SiteVersions, Use, uses_of

if TYPE_CHECKING:
    from selu_bridge.packages.installer import Installer
    from selu_bridge.packages.sources import PackageSource

Name = Annotated[str, typer.Argument(metavar="NAME", help="As `selu-bridge list` shows it.")]
SourceArgument = Annotated[
    str,
    typer.Argument(
        metavar="SOURCE",
        help="A folder, a tar.gz or zip archive, its URL, or an MCP server as `wrap` takes it.",
    ),
]
Words = list[str] | None
Checksum = Annotated[
    str | None, typer.Option(metavar="HEX", help="The archive's checksum. A URL needs it.")
]
Runtime = Annotated[
    RuntimeName, typer.Option(envvar="SELU_BRIDGE_RUNTIME", help="Only docker builds images.")
]


def install(
    source: SourceArgument,
    arguments: options.ServerArguments = None,
    sha256: Checksum = None,
    state: StateFolder = None,
    runtime: Runtime = "docker",
    wanted_id: options.ServerId = None,
    env: options.ServerVariables = None,
    system_package: options.SystemPackages = None,
    host: options.ServerHosts = None,
    subnet: options.Subnet = DEFAULT_SUBNET,
) -> None:
    """Copy a package into the state folder, and build or pull its images.

    An MCP server is wrapped first.

    Example: selu-bridge install capabilities/bike-workshop
    """
    installer = _installer(state, runtime)
    for_server = (arguments, env, system_package, host)
    with _package(source, sha256, wanted_id, for_server, subnet) as package:
        installed = installer.install(package)
    say(f"Installed {installed.name} ({', '.join(installed.capabilities)}).", "green")
    say("A running sidecar serves it at once, unless serve --capabilities has the same id.")
    say("On a connected site, press Sync under Selu Bridge > Tools, and release its tools.")


def update(
    name: Name,
    source: SourceArgument,
    arguments: options.ServerArguments = None,
    sha256: Checksum = None,
    state: StateFolder = None,
    runtime: Runtime = "docker",
    env: options.ServerVariables = None,
    system_package: options.SystemPackages = None,
    host: options.ServerHosts = None,
    subnet: options.Subnet = DEFAULT_SUBNET,
) -> None:
    """Add a new version of a package, or bring back a removed one with its data.

    Each site keeps the version that it runs until it accepts the new one.

    Example: selu-bridge update bike-workshop capabilities/bike-workshop
    """
    from selu_bridge.wrapping.sources import names_a_server

    installer = _installer(state, runtime)
    own_id = installer.find(name).capabilities[0] if names_a_server(source) else None
    with _package(
        source, sha256, own_id, (arguments, env, system_package, host), subnet
    ) as package:
        new = installer.update(name, package)
    say(f"Updated {new.name} ({', '.join(new.capabilities)}) to version {new.number}.", "green")
    say("A site that uses it keeps its version until it accepts this one, after its next sync.")


def remove(
    name: Name,
    delete_data: Annotated[
        bool, typer.Option("--delete-data", help="Also delete its volumes, for every site.")
    ] = False,
    state: StateFolder = None,
    runtime: Runtime = "docker",
) -> None:
    """Remove a package. Its data is kept unless you ask.

    Example: selu-bridge remove bike-workshop
    """
    if delete_data and runtime == "kubernetes":
        advice = "On Kubernetes, delete each site's data in wp-admin, or its claims with kubectl."
        raise typer.BadParameter(advice, param_hint="--delete-data")
    package = _installer(state, runtime).remove(name, delete_data=delete_data)
    if delete_data:
        say(f"Removed {package.name} and deleted its data.", "green")
        return
    where = f" --state {shlex.quote(str(state))}" if state else ""
    how = f" --runtime {runtime}" if runtime != "docker" else ""
    say(f"Removed {package.name}. Its data is kept.", "green")
    say(f"  To get it back: selu-bridge update {package.handle} SOURCE{where}{how}")
    say(f"  To delete it:   selu-bridge remove {package.handle} --delete-data{where}")


def versions(state: StateFolder = None) -> None:
    """Show each package's versions, and the sites that run them.

    Example: selu-bridge versions
    """
    stored = state_in(state)
    packages = sorted((p for p in stored.packages() if p.revision), key=lambda p: p.handle)
    uses = SiteVersions(stored).read()
    for package in packages:
        say(package.handle, "bold")
        for version in reversed(package.versions):
            at = version.installed_at and time.localtime(version.installed_at)
            date = time.strftime(" of %Y-%m-%d %H:%M", at) if at else ""
            say(f"  Version {version.number}{date}")
            running = (use for use in uses_of(package, uses) if use.version == version.number)
            for site in sorted(set(map(_site, running))):
                say(f"    {site}")
    if not packages:
        say(f"No package is installed in {stored.folder}.")


def withdraw(
    name: Name,
    version: Annotated[
        int, typer.Argument(metavar="VERSION", help="As `selu-bridge versions` shows it.")
    ],
    state: StateFolder = None,
    runtime: Runtime = "docker",
) -> None:
    """Take one version of a package away from all sites. Their data is kept.

    Example: selu-bridge withdraw bike-workshop 2
    """
    moved = _installer(state, runtime).withdraw(name, version)
    say(f"Withdrew version {version} of {name}.", "green")
    for use in moved:
        say(f"  {_site(use)} ran it, and is offered version {use.version}.")


def list_(state: StateFolder = None) -> None:
    """Show the installed packages, and removed ones whose data is kept.

    Example: selu-bridge list
    """
    stored = state_in(state)
    packages = sorted(stored.packages(), key=lambda package: package.handle)
    for package in packages:
        say(package.handle + ("" if package.revision else " (removed, data kept)"), "bold")
        say(f"  {', '.join(package.capabilities)}, from {package.source}")
    if not packages:
        say(f"No package is installed in {stored.folder}.")


@contextmanager
def _package(
    source: str,
    sha256: str | None,
    wanted_id: str | None,
    for_server: tuple[Words, Words, Words, Words],
    subnet: str,
) -> Iterator["PackageSource"]:
    """`for_server` has an MCP server's arguments, variables, system packages and hosts."""
    from selu_bridge.cli import servers
    from selu_bridge.packages.servers import as_package
    from selu_bridge.packages.sources import PackageSource
    from selu_bridge.wrapping.sources import names_a_server

    if not names_a_server(source):
        package = PackageSource(source, sha256)
        if wanted_id or any(for_server):
            raise BridgeError(
                f"{package} is a package. Arguments, an id, --env, --system-package and --host are "
                "only for an MCP server."
            )
        yield package
        return
    if sha256:
        raise BridgeError("An MCP server has no checksum. Leave out --sha256, and name a version.")
    server = servers.read_server(source, wanted_id, *for_server)
    with as_package(partial(servers.wrapper, server, subnet)) as package:
        servers.show_notes(server)
        yield package


def _installer(state: Path | None, runtime: RuntimeName) -> "Installer":
    from selu_bridge.packages.installer import Installer

    stored, limits = state_in(state), Limits.from_environment()
    return Installer(stored, limits, say, with_images=runtime == "docker")


def _site(use: Use) -> str:
    held = ", held until it accepts" if use.withdrawn else ""
    return f"{use.site_url or 'A site'} (tenant {use.tenant}, site ID {use.site}{held})"

"""Commands that install, update, remove and list packages."""

import shlex
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from selu_bridge.cli.options import RuntimeName, StateFolder, state_in
from selu_bridge.cli.terminal import say
from selu_bridge.core.limits import Limits
from selu_bridge.state.packages import Package

if TYPE_CHECKING:
    from selu_bridge.packages.installer import Installer

Name = Annotated[str, typer.Argument(metavar="NAME", help="As `selu-bridge list` shows it.")]
SourceArgument = Annotated[
    str, typer.Argument(metavar="SOURCE", help="A folder, a tar.gz or zip archive, or its URL.")
]
Checksum = Annotated[
    str | None, typer.Option(metavar="HEX", help="The archive's checksum. A URL needs it.")
]
Runtime = Annotated[
    RuntimeName, typer.Option(envvar="SELU_BRIDGE_RUNTIME", help="Only docker builds images.")
]


def install(
    source: SourceArgument,
    sha256: Checksum = None,
    state: StateFolder = None,
    runtime: Runtime = "docker",
) -> None:
    """Copy a package into the state folder, and build or pull its images.

    Example: selu-bridge install capabilities/bike-workshop
    """
    from selu_bridge.packages.sources import PackageSource

    package = PackageSource(source, sha256)
    _announce("Installed", _installer(state, runtime).install(package))


def update(
    name: Name,
    source: SourceArgument,
    sha256: Checksum = None,
    state: StateFolder = None,
    runtime: Runtime = "docker",
) -> None:
    """Replace a package, or bring back a removed one. It keeps its data and credentials.

    Example: selu-bridge update bike-workshop capabilities/bike-workshop
    """
    from selu_bridge.packages.sources import PackageSource

    package = PackageSource(source, sha256)
    _announce("Updated", _installer(state, runtime).update(name, package))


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


def _installer(state: Path | None, runtime: RuntimeName) -> "Installer":
    from selu_bridge.packages.installer import Installer

    stored, limits = state_in(state), Limits.from_environment()
    return Installer(stored, limits, say, with_images=runtime == "docker")


def _announce(what: str, package: Package) -> None:
    say(f"{what} {package.name} ({', '.join(package.capabilities)}).", "green")
    say("A running sidecar serves it at once, unless a --capabilities folder has the same id.")
    say("A site sees it after its next sync.")

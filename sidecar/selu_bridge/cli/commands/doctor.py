"""The `doctor` command, which checks an installation."""

from itertools import chain
from typing import Annotated

import typer

from selu_bridge.cli.options import AnyRuntime, StateFolder, Subnet, login, state_in
from selu_bridge.cli.terminal import note, report
from selu_bridge.core.environment import DEFAULT_SUBNET


def doctor(
    site: Annotated[
        str | None,
        typer.Option(envvar="SELU_BRIDGE_SITE", metavar="URL", help="Check this site too."),
    ] = None,
    state: StateFolder = None,
    subnet: Subnet = DEFAULT_SUBNET,
    runtime: AnyRuntime = "docker",
) -> None:
    """Check the engine, isolation, the sidecar, its images and a site, and say how to mend each.

    Exits 1 on a fault, 0 on warnings alone. For a site, set SELU_BRIDGE_WP_USER and
    SELU_BRIDGE_WP_PASSWORD to an administrator's login and application password.

    Example: selu-bridge doctor --site https://shop.example
    """
    from selu_bridge.doctor.checks import check_engine, check_sidecar, check_site
    from selu_bridge.runtimes.docker.networks import parse_subnet

    site_checks = check_site(site, *login()) if site else []
    # A cluster is probed by the sidecar itself, when it starts.
    engine_checks = [] if runtime == "kubernetes" else check_engine(parse_subnet(subnet))
    has_fault = report(chain(engine_checks, check_sidecar(state_in(state), site), site_checks))
    if not site:
        note("Add --site URL to check the site and its MCP Adapter too.")
    raise typer.Exit(1 if has_fault else 0)

"""The serve command, which runs the sidecar."""

import datetime as dt
import importlib.util
import logging
from contextlib import AbstractAsyncContextManager, ExitStack, nullcontext
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from selu_bridge.cli.logs import LogFormat, start_logging
from selu_bridge.cli.options import AnyRuntime, PrivateHosts, StateFolder, Subnet, state_in
from selu_bridge.core.environment import DEFAULT_SUBNET
from selu_bridge.core.errors import BridgeError
from selu_bridge.core.limits import Limits
from selu_bridge.state.folder import State
from selu_bridge.state.keyring import Keyring
from selu_bridge.state.serving import DEFAULT_PORT, ListenInfo
from selu_bridge.state.tokens import given_token, token_digest

if TYPE_CHECKING:
    from starlette.types import ASGIApp

    from selu_bridge.application import Application
    from selu_bridge.backups.nightly import NightlyBackups
    from selu_bridge.backups.schedule import Schedule
    from selu_bridge.operations.reports import TenantBackups
    from selu_bridge.runtimes.base import Runtime

log = logging.getLogger(__name__)

_OFF = ("off", "0", "false", "no")


def serve(
    capabilities: Annotated[
        list[Path] | None,
        typer.Option(
            envvar="SELU_BRIDGE_CAPABILITIES",
            metavar="DIR",
            exists=True,
            help="A capability, an agent package, or a folder of either. May be repeated.",
        ),
    ] = None,
    state: StateFolder = None,
    host: Annotated[
        str, typer.Option(envvar="SELU_BRIDGE_HOST", help="The address to listen on.")
    ] = "127.0.0.1",
    port: Annotated[
        int, typer.Option(envvar="SELU_BRIDGE_PORT", min=0, max=65535, help="The port.")
    ] = DEFAULT_PORT,
    runtime: AnyRuntime = "docker",
    subnet: Subnet = DEFAULT_SUBNET,
    site_url: Annotated[
        list[str] | None,
        typer.Option(
            envvar="SELU_BRIDGE_SITE_URL",
            metavar="URL[=URL]",
            help="A site that capabilities with site_access may reach. May be repeated.",
        ),
    ] = None,
    private_host: PrivateHosts = None,
    allow_install: Annotated[
        bool,
        typer.Option(
            "--allow-install",
            envvar="SELU_BRIDGE_ALLOW_INSTALL",
            help="Let the default tenant's sites install packages from wp-admin.",
        ),
    ] = False,
    tls: Annotated[
        bool,
        typer.Option(
            "--tls", envvar="SELU_BRIDGE_TLS", help="Serve HTTPS with a certificate of its own."
        ),
    ] = False,
    tls_cert: Annotated[
        Path | None,
        typer.Option(
            envvar="SELU_BRIDGE_TLS_CERT", exists=True, dir_okay=False, help="Or with this one."
        ),
    ] = None,
    tls_key: Annotated[
        Path | None,
        typer.Option(envvar="SELU_BRIDGE_TLS_KEY", exists=True, dir_okay=False, help="Its key."),
    ] = None,
    log_format: Annotated[
        LogFormat | None,
        typer.Option(
            envvar="SELU_BRIDGE_LOG_FORMAT", help="[default: text on a terminal, or else json]"
        ),
    ] = None,
    reload: Annotated[
        bool, typer.Option("--reload", help="Build the folders now and after each edit.")
    ] = False,
    backups: Annotated[
        str | None,
        typer.Option(
            envvar="SELU_BRIDGE_BACKUPS",
            metavar="DIR|off",
            help="Where the nightly backups go. [default: the state folder's path with -backups]",
        ),
    ] = None,
    backup_time: Annotated[
        str,
        typer.Option(
            envvar="SELU_BRIDGE_BACKUP_TIME", metavar="HH:MM", help="When, on this machine's clock."
        ),
    ] = "03:00",
    keep_backups: Annotated[
        int, typer.Option(envvar="SELU_BRIDGE_KEEP_BACKUPS", min=1, help="How many are kept.")
    ] = 7,
) -> None:
    """Run the sidecar, with the installed packages and the folders named.

    Its token is SELU_BRIDGE_TOKEN, or else is kept in the state folder.

    Example: selu-bridge serve --capabilities capabilities
    """
    import uvloop

    from selu_bridge.api import server
    from selu_bridge.api.app import create_api
    from selu_bridge.api.authentication import Authentication
    from selu_bridge.application import Application
    from selu_bridge.backups.recovery import require_no_unfinished_restore
    from selu_bridge.backups.schedule import Schedule
    from selu_bridge.calls.access import Access, read_sites
    from selu_bridge.calls.journal_sqlite import SqliteStore

    if tls_key and not tls_cert:
        raise typer.BadParameter("It needs --tls-cert.", param_hint="--tls-key")
    if reload and not capabilities:
        raise typer.BadParameter("It needs --capabilities.", param_hint="--reload")
    if reload and runtime == "kubernetes":
        raise typer.BadParameter("It cannot build for a cluster.", param_hint="--reload")
    start_logging(log_format)
    limits, stored, folders = Limits.from_environment(), state_in(state), capabilities or []
    read_sites(site_url or [])
    backup_folder, backup_at = _backup_folder(backups, stored), _time_of_day(backup_time)
    with ExitStack() as stack:
        is_replica = runtime == "kubernetes"
        stack.enter_context(stored.in_use(is_shared=is_replica))
        require_no_unfinished_restore(stored)
        listener = stack.enter_context(server.listen(host, port))
        if given_token() and len(given_token()) < 16:
            log.warning("SELU_BRIDGE_TOKEN is short enough to guess. Use 16 characters or more.")
        keyring = Keyring(stored, allow_install, site_url or [])
        access = Access(lambda tenant: keyring.permissions(tenant).site_urls, private_host or [])
        certificate = tls_cert
        # Modules that only some flags need are imported on demand, to save memory.
        if tls and not tls_cert:
            from selu_bridge.state.tls import own_certificate

            certificate = own_certificate(stored)
        info = ListenInfo(
            host=listener.getsockname()[0],
            port=listener.getsockname()[1],
            certificate=certificate and certificate.absolute(),
            given_token=token_digest(given_token()) if given_token() else None,
        )
        api: ASGIApp
        while_serving: AbstractAsyncContextManager[None] = nullcontext()
        if is_replica:
            _require_kubernetes_extra()
            from selu_bridge.replicas.setup import set_up_replica

            replica = set_up_replica(folders, stored, keyring, access, limits, info)
            app, api, while_serving = stack.enter_context(replica)
        else:
            local, journal = local_runtime(runtime, stored, subnet), stored.folder / "calls.sqlite3"
            app = Application(folders, stored, keyring, local, access, limits, SqliteStore(journal))
            app.site_data.clear_scratch(older_than_seconds=0)
            api = create_api(app)
        if reload:
            from selu_bridge.authoring.hot_reload import reloading_on_edits

            while_serving = reloading_on_edits(app, folders)
        if backup_folder:
            schedule = Schedule(backup_folder, stored.sidecar_id(), backup_at, keep_backups)
            while_serving = _nightly_backups(app, schedule).running(while_serving)
        authenticated = Authentication(api, keyring, app.runtime.subnet)
        config = server.configure(authenticated, info.certificate, tls_key)
        info.save(stored)
        log.info("Listening on %s. To connect a site: selu-bridge pair", info.url_at(host))
        uvloop.run(server.serve(app, config, listener, while_serving))


def _backup_folder(given: str | None, state: State) -> Path | None:
    if given and given.strip().lower() in _OFF:
        return None
    own = state.folder.resolve()
    folder = Path(given).expanduser().absolute() if given else Path(f"{own}-backups")
    if folder.resolve().is_relative_to(own):
        message = "It would be lost with the state folder. Name a folder outside it, or off."
        raise typer.BadParameter(message, param_hint="--backups")
    return folder


def _time_of_day(text: str) -> dt.time:
    try:
        return dt.datetime.strptime(text.strip(), "%H:%M").time()  # noqa: DTZ007
    except ValueError:
        message = f"{text!r} is no time of day, such as 03:00."
        raise typer.BadParameter(message, param_hint="--backup-time") from None


def _nightly_backups(app: "Application", schedule: "Schedule") -> "NightlyBackups":
    from selu_bridge.backups.nightly import NightlyBackups

    def publish(reports: dict[str, "TenantBackups"]) -> None:
        app.status.backups = reports
        app.metrics.record_backups(reports)

    log.info("Backups go to %s, each night at %s", schedule.root, f"{schedule.time:%H:%M}")
    return NightlyBackups(app.state, schedule, publish)


def _require_kubernetes_extra() -> None:
    if not importlib.util.find_spec("kubernetes"):
        raise BridgeError("This runtime needs an extra: pip install 'selu-bridge[kubernetes]'.")


def local_runtime(name: str, state: State, subnet: str) -> "Runtime":
    from selu_bridge.runtimes.base import RuntimeFault
    from selu_bridge.runtimes.docker.networks import parse_subnet
    from selu_bridge.runtimes.docker.runtime import DockerRuntime
    from selu_bridge.runtimes.process import ProcessRuntime

    if name == "process":
        return ProcessRuntime(state.folder / "volumes")
    addresses = parse_subnet(subnet)
    try:
        return DockerRuntime(state.sidecar_id(), addresses)
    except RuntimeFault as fault:
        advice = "For code that you trust, --runtime process needs no engine and isolates nothing."
        raise BridgeError(f"{fault} {advice}") from fault

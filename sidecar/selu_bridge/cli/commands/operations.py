"""Commands that show a running sidecar's status, and back up and restore its data."""

import json
import time
from pathlib import Path
from typing import Annotated

import typer

from selu_bridge.cli.commands.serve import local_runtime
from selu_bridge.cli.options import AsJson, PrivateHosts, RuntimeName, StateFolder, state_in
from selu_bridge.cli.terminal import complain, note, report, say
from selu_bridge.core.environment import DEFAULT_SUBNET
from selu_bridge.core.errors import BridgeError
from selu_bridge.core.limits import Limits
from selu_bridge.state.folder import State
from selu_bridge.state.serving import ListenInfo
from selu_bridge.state.tenants import DEFAULT


def status(as_json: AsJson = False, state: StateFolder = None) -> None:
    """Show what runs. Exits 1 if the sidecar or its engine does not answer, or its disk is full.

    Example: selu-bridge status
    """
    from selu_bridge.doctor.backup_check import judge_backups, tenant_statuses

    stored = state_in(state)
    reports, url = tenant_statuses(stored), ListenInfo.of(stored).url
    own = reports[DEFAULT]
    if as_json:
        typer.echo(json.dumps(reports, indent=2))
    else:
        say(f"Selu Bridge {own['version']} at {url}, on {own['runtime']['name']}", "bold")
        for tenant, seen in reports.items():
            say(f"Tenant {tenant}: {', '.join(seen['capabilities']) or 'no capabilities'}")
            for one in seen["containers"]:
                users = "all users" if one["user"] is None else f"user {one['user']}"
                up = f"up {int(time.time()) - one['started_at']} s"
                say(f"  {one['capability']}  {one['state']}, {up}, site {one['site']}, {users}")
            if not seen["containers"]:
                say("  No container is running.")
        report(judge_backups(reports))
    faults = [own["runtime"]["fault"], *(one["message"] for one in own.get("problems", []))]
    if any(faults):
        raise BridgeError(" ".join(filter(None, faults)))


def backup(
    folder: Annotated[Path, typer.Argument(metavar="DIR", help="A new or empty folder.")],
    state: StateFolder = None,
) -> None:
    """Write each site's data to DIR/TENANT/CAPABILITY.SITE.tar.gz, and the sidecar's own state.

    The sidecar must be running. DIR then holds secrets.

    Example: selu-bridge backup backups/2027-01-05
    """
    from selu_bridge.backups.writer import Writer

    if folder.exists() and (not folder.is_dir() or any(folder.iterdir())):
        raise BridgeError(f"{folder} is not empty. Name a new folder, so that nothing is replaced.")
    writer = Writer(state_in(state), folder)
    try:
        for file in writer.write():
            say(str(file))
    except OSError as error:
        advice = "Name a folder that you may write to, on a disk with room."
        raise BridgeError(f"The backup is not finished: {error}. {advice}") from error
    for gap in writer.index.failures:
        complain(f"Tenant {gap.tenant}: {gap.cause}")
    note(f"Backups written: {len(writer.index.data)}. {folder} also holds the sidecar's tokens.")
    raise typer.Exit(1 if writer.index.failures else 0)


def restore(
    path: Annotated[
        Path,
        typer.Argument(metavar="FOLDER|FILE", exists=True, help="A backup, or one file of it."),
    ],
    tenant: Annotated[
        str | None, typer.Option(metavar="NAME", help="Whose site a file is. [default: default]")
    ] = None,
    site_id: Annotated[
        str | None, typer.Option(metavar="ID", help="[default: the site that it was made for]")
    ] = None,
    state: StateFolder = None,
    runtime: Annotated[
        RuntimeName | None,
        typer.Option(
            envvar="SELU_BRIDGE_RUNTIME", help="Where a folder's data goes. [default: as before]"
        ),
    ] = None,
    private_host: PrivateHosts = None,
) -> None:
    """Bring a lost sidecar back from a backup FOLDER, or replace one site's data with a FILE.

    A FOLDER is one backup, or holds several, of which the newest is taken. It needs an empty
    state folder, and the sidecar is started afterwards. A FILE, from a backup or from wp-admin,
    needs a running sidecar.

    Example: selu-bridge restore ~/.local/state/selu-bridge-backups
    """
    if not path.is_dir():
        _restore_file(path, state_in(state), tenant or DEFAULT, site_id)
    elif tenant or site_id:
        raise BridgeError("--tenant and --site-id are for one file. Name it, or leave them out.")
    else:
        _restore_folder(path, state_in(state), runtime, private_host or [])


def _restore_file(file: Path, state: State, tenant: str, site_id: str | None) -> None:
    from selu_bridge.backups.writer import DATA_SECONDS, data_route
    from selu_bridge.local import api_client
    from selu_bridge.storage.backups import label_of

    label = label_of(file)
    site = site_id or label.site
    note(f"Restoring {label.capability} for the site {site} of {tenant}")
    with api_client.connect(state, tenant, DATA_SECONDS) as api, file.open("rb") as body:
        answer = api.post(data_route(label.capability), params={"site": site}, content=body)
    say(f"Restored. It now takes {answer.json()['bytes']:,} bytes.")


def _restore_folder(
    folder: Path, state: State, runtime: str | None, private_hosts: list[str]
) -> None:
    import asyncio

    from selu_bridge.backups import package_images
    from selu_bridge.backups.recovery import Recovery
    from selu_bridge.calls.access import Access
    from selu_bridge.images.base_image import ensure_base_image

    limits, hosts = Limits.from_environment(), Access(lambda _: [], private_hosts).private_hosts
    recovery = Recovery(folder, state, limits, say)
    runtime = runtime or recovery.index.runtime
    if runtime == "kubernetes":
        raise BridgeError(
            "A whole folder cannot be restored on Kubernetes. Unpack its state.tar.gz into the "
            "state folder, start the sidecar, and restore each site's file."
        )
    with recovery.running():
        engine, failures = local_runtime(runtime, state, DEFAULT_SUBNET), []
        if runtime == "docker":
            # Volumes are filled through it.
            ensure_base_image(say)
            failures = package_images.make_missing(state, hosts, limits, say)
        for failure in failures:
            complain(failure)
        asyncio.run(recovery.restore_data(engine))
    token = ", and its SELU_BRIDGE_TOKEN" if ListenInfo.of(state).given_token else ""
    say(f"All data is back. Start selu-bridge serve with the flags that it had{token}.", "green")
    raise typer.Exit(1 if failures else 0)

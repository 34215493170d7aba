"""Commands that show a running sidecar's status, and back up and restore its data."""

import json
import time
from pathlib import Path
from typing import TYPE_CHECKING, Annotated
from urllib.parse import quote

import typer

from selu_bridge.cli.options import AsJson, StateFolder, state_in
from selu_bridge.cli.terminal import complain, note, say
from selu_bridge.core.errors import BridgeError
from selu_bridge.state.tenants import DEFAULT

if TYPE_CHECKING:
    import httpx

_DATA_SECONDS = 3600


def status(as_json: AsJson = False, state: StateFolder = None) -> None:
    """Show what runs. Exits 1 if the sidecar or its engine does not answer, or its disk is full.

    Example: selu-bridge status
    """
    from selu_bridge.local import api_client

    stored, reports = state_in(state), {}
    for tenant in api_client.tenant_names(stored):
        with api_client.connect(stored, tenant) as api:
            reports[tenant] = api.get("/v1/status").json()
    own = reports[DEFAULT]
    if as_json:
        typer.echo(json.dumps(reports, indent=2))
    else:
        say(f"Selu Bridge {own['version']} at {api.base_url}, on {own['runtime']['name']}", "bold")
        for tenant, report in reports.items():
            say(f"Tenant {tenant}: {', '.join(report['capabilities']) or 'no capabilities'}")
            for one in report["containers"]:
                users = "all users" if one["user"] is None else f"user {one['user']}"
                up = f"up {int(time.time()) - one['started_at']} s"
                say(f"  {one['capability']}  {one['state']}, {up}, site {one['site']}, {users}")
            if not report["containers"]:
                say("  No container is running.")
    faults = [own["runtime"]["fault"], *(one["message"] for one in own.get("problems", []))]
    if any(faults):
        raise BridgeError(" ".join(filter(None, faults)))


def backup(
    folder: Annotated[Path, typer.Argument(metavar="DIR", help="A new or empty folder.")],
    state: StateFolder = None,
) -> None:
    """Write each site's data with each capability to DIR/TENANT/CAPABILITY.SITE.tar.gz.

    Example: selu-bridge backup backups/2027-01-05
    """
    from selu_bridge.local import api_client

    if folder.exists() and any(folder.iterdir()):
        raise BridgeError(f"{folder} is not empty. Name a new folder, so that nothing is replaced.")
    stored, written, failed = state_in(state), 0, 0
    for tenant in api_client.tenant_names(stored):
        with api_client.connect(stored, tenant, _DATA_SECONDS) as api:
            for one in api.get("/v1/data").json()["data"]:
                name = quote(f"{one['capability']}.{one['site']}.tar.gz", safe="")
                try:
                    _download(api, one["capability"], one["site"], folder / tenant / name)
                    say(str(folder / tenant / name))
                    written += 1
                except BridgeError as error:
                    complain(f"{name}: {error}")
                    failed += 1
    note(f"Backups written: {written}. Keep a copy of {stored.folder} with them.")
    raise typer.Exit(1 if failed else 0)


def _download(api: "httpx.Client", capability: str, site: str, file: Path) -> None:
    file.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
    partial = file.with_suffix(".part")
    try:
        with (
            api.stream("GET", _data_route(capability), params={"site": site}) as answer,
            partial.open("wb") as target,
        ):
            target.writelines(answer.iter_raw())
        partial.replace(file)
    finally:
        partial.unlink(missing_ok=True)


def restore(
    file: Annotated[Path, typer.Argument(exists=True, dir_okay=False, help="One backup.")],
    tenant: Annotated[str, typer.Option(metavar="NAME", help="Whose site it is.")] = DEFAULT,
    site_id: Annotated[
        str | None, typer.Option(metavar="ID", help="[default: the site that it was made for]")
    ] = None,
    state: StateFolder = None,
) -> None:
    """Replace one site's data with a backup, from the backup command or from wp-admin.

    Example: selu-bridge restore backups/2027-01-05/default/bike-workshop.1b4e28ba.tar.gz
    """
    from selu_bridge.local import api_client
    from selu_bridge.storage.backups import label_of

    label = label_of(file)
    site = site_id or label.site
    note(f"Restoring {label.capability} for the site {site} of {tenant}")
    with api_client.connect(state_in(state), tenant, _DATA_SECONDS) as api, file.open("rb") as body:
        answer = api.post(_data_route(label.capability), params={"site": site}, content=body)
    say(f"Restored. It now takes {answer.json()['bytes']:,} bytes.")


def _data_route(capability: str) -> str:
    return f"/v1/capabilities/{quote(capability, safe='')}/data"

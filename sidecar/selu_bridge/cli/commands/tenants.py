"""Commands that pair sites and manage tenants."""

import json
from typing import Annotated

import typer

from selu_bridge.cli.options import AsJson, StateFolder, state_in
from selu_bridge.cli.terminal import note, say
from selu_bridge.core.errors import BridgeError
from selu_bridge.state.pairing import checked_url, pairing_string
from selu_bridge.state.serving import ListenInfo
from selu_bridge.state.tenants import DEFAULT, Tenants, active
from selu_bridge.state.tokens import token_digest

TenantName = Annotated[str, typer.Argument(metavar="NAME")]


def pair(
    tenant: Annotated[str, typer.Argument(help="Whose token the site gets.")] = DEFAULT,
    url: Annotated[
        str | None,
        typer.Option(
            "--url",
            envvar="SELU_BRIDGE_URL",
            metavar="URL",
            help="The sidecar's address as WordPress reaches it. [default: where it listens]",
        ),
    ] = None,
    rotate: Annotated[
        bool,
        typer.Option("--rotate", help="Make a new token. The old one works until it is revoked."),
    ] = False,
    state: StateFolder = None,
) -> None:
    """Print the string that connects a site to this sidecar. It holds a secret.

    Example: selu-bridge pair --url https://tools.example:8790
    """
    from selu_bridge.state import tls

    stored = state_in(state)
    tenants, serving = Tenants(stored), ListenInfo.of(stored)
    if url is None and serving.is_on_every_address:
        raise BridgeError(
            "The sidecar listens on every address. Name the one that WordPress reaches it at: "
            f"--url {serving.url_at('HOST')}"
        )
    address = checked_url(url or serving.url)
    if rotate:
        tenants.rotate(tenant, serving.default_token_digest(stored))
    token = tenants.token(tenant)
    if tenant == DEFAULT and token_digest(token) != serving.default_token_digest(stored):
        raise BridgeError(
            "The sidecar was started with a SELU_BRIDGE_TOKEN that this shell does not have. "
            "Set it here too, or add --rotate for a new token."
        )
    own = tls.own_file(stored).absolute()
    typer.echo(pairing_string(address, token, tls.pin(own) if serving.certificate == own else None))
    note(f"Paste this into WordPress, under Selu Bridge. It leads to {address}. Keep it secret.")
    if rotate:
        note(f"Once every site has it, run: selu-bridge tenant revoke {tenant}")


def add(
    name: TenantName,
    allow_install: Annotated[
        bool, typer.Option("--allow-install", help="Let its sites install packages.")
    ] = False,
    site_url: Annotated[
        list[str] | None,
        typer.Option(metavar="URL[=URL]", help="A site that its capabilities may reach."),
    ] = None,
    restore: Annotated[
        bool, typer.Option("--restore", help="Bring a removed one back, with its data.")
    ] = False,
    state: StateFolder = None,
) -> None:
    """Add a tenant, or replace the permissions of an existing one.

    Example: selu-bridge tenant add bakery --site-url https://bakery.example
    """
    from selu_bridge.calls.access import read_sites

    read_sites(site_url or [])
    is_new = Tenants(state_in(state)).add(name, allow_install, site_url or [], restore)
    say(
        f"Added {name}. Now: selu-bridge pair {name}"
        if is_new
        else f"{name} has the new permissions."
    )


def list_(as_json: AsJson = False, state: StateFolder = None) -> None:
    """Show the tenants and their permissions.

    Example: selu-bridge tenant list
    """
    tenants = active(Tenants(state_in(state)).read())
    if as_json:
        shown = {"may_install", "site_urls"}
        named = {name: t.model_dump(include=shown) for name, t in tenants.items() if t.token}
        typer.echo(json.dumps(named, indent=2))
        return
    for name, tenant in tenants.items():
        facts = [
            "its terms are flags of serve" if name == DEFAULT else "",
            "may install" if tenant.may_install else "",
            *tenant.site_urls,
            f"old tokens not yet revoked: {len(tenant.old_tokens)}" if tenant.old_tokens else "",
        ]
        say(f"{name}  {', '.join(filter(None, facts))}".rstrip())


def remove(name: TenantName, state: StateFolder = None) -> None:
    """Revoke all of a tenant's tokens. Its data is kept.

    Example: selu-bridge tenant remove bakery
    """
    Tenants(state_in(state)).remove(name)
    say(f"Removed {name}. Its data is kept.")


def revoke(name: TenantName = DEFAULT, state: StateFolder = None) -> None:
    """Revoke the tokens that `pair --rotate` has replaced.

    Example: selu-bridge tenant revoke
    """
    say(f"Old tokens revoked: {Tenants(state_in(state)).revoke_old_tokens(name)}")

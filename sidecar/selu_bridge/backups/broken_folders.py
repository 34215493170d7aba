"""Finds data that a backup cannot read because its capability's manifest has an error."""

from pathlib import Path

from selu_bridge.backups.index import Gap
from selu_bridge.core.limits import Limits
from selu_bridge.manifests.loader import find_manifests, load_catalog
from selu_bridge.pool import volume_owners
from selu_bridge.state.folder import State


def failures(state: State, served: list[str]) -> list[Gap]:
    """`served` has the ids of the capabilities that the sidecar has loaded."""
    known, found = state.installations(), []
    owners = volume_owners.read_all(state.folder)
    for name in known.keys() - served:
        for origin, installation in known[name].items():
            tenants = {owner.tenant for owner in owners if owner.installation == installation}
            for tenant in tenants if tenants and _is_broken(Path(origin)) else ():
                cause = (
                    f"The data of {name} was not backed up, because its manifest has an error. "
                    f"The sidecar's operator sees which with selu-bridge check {origin}."
                )
                found.append(Gap(tenant=tenant, capability=name, cause=cause))
    return found


def _is_broken(folder: Path) -> bool:
    return (
        bool(find_manifests(folder))
        and not load_catalog([folder], Limits.from_environment()).capabilities
    )

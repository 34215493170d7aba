"""Lists the data that a tenant's sites keep, which is what a backup holds."""

import asyncio
from pathlib import Path

from selu_bridge.catalog.registry import Registry
from selu_bridge.operations.reports import StoredData
from selu_bridge.pool import volume_owners
from selu_bridge.storage.site_data import SiteData


async def of_tenant(
    tenant: str, state_folder: Path, registry: Registry, site_data: SiteData
) -> list[StoredData]:
    """Goes by the version that each site runs, since a newer one may keep no data."""
    owners = await asyncio.to_thread(volume_owners.read_all, state_folder)
    return [
        StoredData(**report.model_dump(), installation=owner.installation)
        for owner in owners
        if owner.tenant == tenant
        for installed in registry.of_site(tenant, owner.site)
        if installed.installation == owner.installation
        and installed.capability.manifest.bridge.storage
        and (report := await site_data.report(owner, installed)).bytes
    ]

"""The routes through which a site reviews a version of a package, and switches to it."""

from functools import partial
from pathlib import Path

from fastapi import APIRouter
from pydantic import BaseModel, Field

from selu_bridge.api.requests import JsonRoute, Tenant
from selu_bridge.api.routes.operations import Target
from selu_bridge.application import Application
from selu_bridge.calls.request import Body, Name
from selu_bridge.catalog.changed_files import ChangedFile, changed_files
from selu_bridge.catalog.installed import Installed
from selu_bridge.catalog.versions import label
from selu_bridge.core.errors import CallError
from selu_bridge.core.jsontext import JsonObject
from selu_bridge.core.threads import offload_long
from selu_bridge.state.packages import installed_revision
from selu_bridge.state.tenants import DEFAULT

_MOST_FILES = 200


class SiteVersions(BaseModel):
    """By capability id, its `version`, `update`, `previous`, `withdrawn` and `went_back`."""

    versions: dict[str, JsonObject]


class Review(BaseModel):
    """A version, compared with the one that the site runs."""

    version: JsonObject | None
    capability: JsonObject = Field(description="As a sync would describe it.")
    files: list[ChangedFile]
    more_files: int = Field(description="How many further files differ.")
    data_user: int | None = Field(description="The version that last had the site's data.")
    backup_at: int | None = Field(description="When the data was saved as this version left it.")


class Switch(Body):
    """What is to happen to the site's data."""

    restore_backup_at: int | None = Field(
        None, description="A review's `backup_at`, to replace the data with that backup."
    )


def router(app: Application) -> APIRouter:
    routes = APIRouter(prefix="/v1", route_class=JsonRoute)

    @routes.get("/versions")
    async def site_versions(tenant: Tenant, site: Name = "default") -> SiteVersions:
        """Which versions a site runs, and which wait for it."""
        await app.catalog.refresh(tenant)
        own = app.catalog.registry.of_site(tenant, site)
        describe = partial(app.versions.describe, tenant, site)
        return SiteVersions(versions={one.capability.id: describe(one) for one in own})

    @routes.get("/capabilities/{capability}/versions/{number}")
    async def review(
        target: Target, number: int, locale: Name = "en", site_url: str | None = None
    ) -> Review:
        """Says what a switch to that version would change. It runs none of its code."""
        owner, running = target
        other = app.versions.find(owner.tenant, running, number)
        if other.is_dynamic:
            other = await app.catalog.registry.discovered.added_to(owner.tenant, owner.site, other)
        unmet = app.access.unmet_needs(owner.tenant, other.capability, site_url)

        def compare() -> tuple[JsonObject, list[ChangedFile]]:
            # The operator's code is not shown to their customers.
            own = (p for p in app.state.packages() if p.tenant == owner.tenant)
            with_lines = owner.tenant == DEFAULT or any(
                owner.installation in package.installations for package in own
            )
            files = changed_files(_folder(running), _folder(other), with_lines=with_lines)
            return other.to_json(locale, unmet), files

        described, files = await offload_long(owner.tenant, compare)
        copy = await app.update_backups.newest_left_by(owner, number)
        return Review(
            version=label(other),
            capability=described,
            files=files[:_MOST_FILES],
            more_files=len(files[_MOST_FILES:]),
            data_user=await app.update_backups.last_user(owner),
            backup_at=copy[1] if copy else None,
        )

    @routes.post("/capabilities/{capability}/versions/{number}")
    async def switch(target: Target, number: int, body: Switch) -> JsonObject:
        """Switches a site to that version. Calls that run finish on the one before."""
        owner, running = target
        other = app.versions.find(owner.tenant, running, number)
        record = partial(app.versions.switch, owner, running, number)
        await app.update_backups.note_user(owner, running)
        copy = await app.update_backups.newest_left_by(owner, number)
        if body.restore_backup_at is None:
            await record()
        elif copy and copy[1] == body.restore_backup_at:
            await app.update_backups.restore(owner, other, copy[0], record)
        else:
            message = "That backup is no longer kept, so nothing has changed. Look again."
            raise CallError("not_found", message)
        return app.versions.describe(owner.tenant, owner.site, other)

    return routes


def _folder(installed: Installed) -> Path:
    return installed_revision(installed.capability.folder) or installed.capability.folder

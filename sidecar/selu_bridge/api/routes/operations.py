"""The routes that show and manage what runs, and the data that it keeps."""

import asyncio
import contextlib
from typing import Annotated

from fastapi import APIRouter, Depends, Request, Response
from fastapi.responses import FileResponse
from starlette.background import BackgroundTask

from selu_bridge.api.requests import FILE_BODY, JsonRoute, Tenant, chunks
from selu_bridge.api.responses import other_content
from selu_bridge.api.routes.packages import why_no_install
from selu_bridge.application import Application
from selu_bridge.calls.request import CallRequest, Name
from selu_bridge.catalog.installed import Installed
from selu_bridge.core.environment import VERSION
from selu_bridge.core.shares import Person
from selu_bridge.core.threads import in_thread
from selu_bridge.operations import stored_data
from selu_bridge.operations.reports import CapabilityReport, Containers, DataList, Status
from selu_bridge.runtimes.base import RuntimeFault
from selu_bridge.runtimes.launch import Owner
from selu_bridge.storage.site_data import DataReport


async def _find(
    request: Request, tenant: Tenant, capability: str, site: Name = "default"
) -> tuple[Owner, Installed]:
    installed = await request.app.state.application.catalog.find(tenant, site, capability)
    return Owner(tenant, site, installed.installation), installed


# A route's parameter for the site and the capability that the request names.
Target = Annotated[tuple[Owner, Installed], Depends(_find)]


def router(app: Application) -> APIRouter:
    routes = APIRouter(prefix="/v1", route_class=JsonRoute)

    @routes.get("/status")
    async def status(tenant: Tenant, request: Request, site: str | None = None) -> Status:
        """The sidecar, and the tenant's containers: those of one `site`, or of all."""
        runtime, _ = await asyncio.gather(app.status.runtime(), app.disk.refresh())
        return Status(
            version=VERSION,
            tenant=tenant,
            may_install=why_no_install(app, request) is None,
            runtime=runtime,
            capabilities=list(app.catalog.registry.of(tenant)),
            containers=await app.status.containers(tenant, site, runtime.reachable),
            problems=app.disk.problems,
            backups=app.status.backups_of(tenant, site),
        )

    @routes.get("/capabilities/{capability}")
    async def capability_report(target: Target) -> CapabilityReport:
        """Its limits, and one site's containers, logs and refused hosts."""
        owner, installed = target
        report = await app.status.capability(owner, installed)
        if installed.capability.manifest.bridge.storage and report.runtime.reachable:
            with contextlib.suppress(RuntimeFault):
                report.data_bytes = (await app.site_data.report(*target)).bytes
        return report

    @routes.post("/capabilities/{capability}/stop")
    async def stop(target: Target) -> Containers:
        """Cancels a site's waiting calls and stops its containers. A new call starts one."""
        owner, _ = target
        await app.control.stop(owner)
        return Containers(containers=await app.status.containers_of(owner))

    @routes.post("/capabilities/{capability}/restart")
    async def restart(target: Target, call: CallRequest) -> Containers:
        """Stops them, and starts a shared one anew with the body's grants and config."""
        owner, installed = target
        await app.control.restart(owner, installed, call.model_copy(update={"site": owner.site}))
        return Containers(containers=await app.status.containers_of(owner))

    @routes.get("/data")
    async def list_data(tenant: Tenant) -> DataList:
        """Which of the tenant's sites have data with which capability."""
        parts = (app.state.folder, app.catalog.registry, app.site_data)
        return DataList(data=await stored_data.of_tenant(tenant, *parts))

    @routes.get("/capabilities/{capability}/data", **other_content("application/gzip"))
    async def back_up(target: Target) -> Response:
        """A site's data as a backup. Its calls wait meanwhile."""
        async with in_thread(contextlib.ExitStack()) as stack:
            backup = stack.enter_context(app.site_data.scratch()) / "backup"
            await app.site_data.back_up(*target, backup)
            delete_scratch = BackgroundTask(stack.pop_all().close)
        return FileResponse(backup, media_type="application/gzip", background=delete_scratch)

    @routes.post("/capabilities/{capability}/data", openapi_extra=FILE_BODY)
    async def restore(target: Target, request: Request) -> DataReport:
        """Replaces a site's data with the backup in the body."""
        await app.site_data.restore(*target, chunks(request))
        return await app.site_data.report(*target)

    @routes.delete("/capabilities/{capability}/data")
    async def delete_data(target: Target) -> DataReport:
        """Cancels a site's waiting calls, and deletes its data."""
        if target[1].capability.manifest.bridge.storage:
            cause = "An administrator deleted the tool's data while the call waited."
            app.open_calls.cancel(lambda call: call.site == target[0], cause)
        await app.site_data.delete(*target)
        return await app.site_data.report(*target)

    @routes.delete("/users")
    async def remove_user(tenant: Tenant, user: Name, site: Name = "default") -> dict[str, bool]:
        """Cancels a deleted user's waiting calls, and removes their containers and data."""
        await app.users.remove(Person(tenant, site, user))
        return {"removed": True}

    return routes

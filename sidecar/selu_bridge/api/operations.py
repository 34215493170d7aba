"""The routes that show and manage what runs, and its data."""

import contextlib

from fastapi import APIRouter, Request, Response
from starlette.background import BackgroundTask
from starlette.responses import FileResponse

from selu_bridge.api.packages import why_no_install
from selu_bridge.api.requests import chunks, read_body, read_query
from selu_bridge.calls.effort import in_thread
from selu_bridge.calls.installed import Installed
from selu_bridge.calls.reports import CapabilityReport, Containers, DataList, DataReport, Status
from selu_bridge.calls.request import CallRequest, SiteQuery
from selu_bridge.calls.service import Service
from selu_bridge.environment import VERSION
from selu_bridge.runtimes.base import RuntimeFault
from selu_bridge.runtimes.launch import Owner


def router(service: Service) -> APIRouter:
    routes = APIRouter(prefix="/v1")

    @routes.get("/status")
    async def status(request: Request, site: str | None = None) -> Status:
        """The sidecar, and the tenant's containers: those of one `site`, or of all."""
        tenant = request.scope["tenant"]
        runtime = await service.oversight.runtime()
        return Status(
            version=VERSION,
            tenant=tenant,
            may_install=why_no_install(service, request) is None,
            runtime=runtime,
            capabilities=list(service.offered(tenant)),
            containers=await service.oversight.containers(tenant, site, runtime.reachable),
        )

    async def find(request: Request, capability: str) -> tuple[Owner, Installed]:
        site = read_query(SiteQuery, request).site
        return await service.find(request.scope["tenant"], site, capability)

    async def data_report(owner: Owner, installed: Installed) -> DataReport:
        size = await service.storage.size(owner, installed)
        return DataReport(capability=installed.capability.id, site=owner.site, bytes=size)

    @routes.get("/capabilities/{capability}")
    async def capability_report(request: Request, capability: str) -> CapabilityReport:
        """Its limits, and one site's containers, logs and refused hosts."""
        owner, installed = await find(request, capability)
        report = await service.oversight.capability(owner, installed)
        if installed.capability.manifest.bridge.storage and report.runtime.reachable:
            with contextlib.suppress(RuntimeFault):
                report.data_bytes = await service.storage.size(owner, installed)
        return report

    @routes.post("/capabilities/{capability}/stop")
    async def stop(request: Request, capability: str) -> Containers:
        """Stops a site's containers. The next call starts one again."""
        owner, _ = await find(request, capability)
        await service.stop(owner)
        return Containers(containers=await service.oversight.containers_of(owner))

    @routes.post("/capabilities/{capability}/restart")
    async def restart(request: Request, capability: str) -> Containers:
        """Stops them, and starts a shared one anew with the body's grants and config."""
        owner, installed = await find(request, capability)
        terms = await read_body(CallRequest, request, service.limits)
        await service.restart(owner, installed, terms.model_copy(update={"site": owner.site}))
        return Containers(containers=await service.oversight.containers_of(owner))

    @routes.get("/data")
    async def list_data(request: Request) -> DataList:
        """Which of the tenant's sites have data with which capability."""
        tenant = request.scope["tenant"]
        return DataList(data=await service.storage.of_tenant(tenant, service.offered(tenant)))

    @routes.get("/capabilities/{capability}/data")
    async def back_up(request: Request, capability: str) -> Response:
        """A site's data as a backup. Its calls wait meanwhile."""
        async with in_thread(contextlib.ExitStack()) as stack:
            backup = stack.enter_context(service.storage.scratch()) / "backup"
            await service.storage.back_up(*await find(request, capability), backup)
            afterwards = BackgroundTask(stack.pop_all().close)
        return FileResponse(backup, media_type="application/gzip", background=afterwards)

    @routes.post("/capabilities/{capability}/data")
    async def restore(request: Request, capability: str) -> DataReport:
        """Replaces a site's data with the backup in the body."""
        owner, installed = await find(request, capability)
        await service.storage.restore(owner, installed, chunks(request))
        return await data_report(owner, installed)

    @routes.delete("/capabilities/{capability}/data")
    async def delete_data(request: Request, capability: str) -> DataReport:
        """Deletes a site's data."""
        owner, installed = await find(request, capability)
        await service.storage.delete(owner, installed)
        return await data_report(owner, installed)

    return routes

"""The routes through which a site installs, updates and removes packages."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from fastapi import APIRouter, Request

from selu_bridge.api.requests import chunks, read_body, read_query
from selu_bridge.calls.service import Service
from selu_bridge.errors import BridgeError, CallError
from selu_bridge.packages import reports
from selu_bridge.packages.desk import Desk
from selu_bridge.runtimes.base import RuntimeFault
from selu_bridge.state import Origin


def why_no_install(service: Service, request: Request) -> str | None:
    if service.runtime.name == "kubernetes":
        return "On Kubernetes only the sidecar's operator can install."
    if service.runtime.warning:
        return "The process runtime isolates nothing, so a site may not install on it."
    if not request.scope.get("may_install"):
        return "The sidecar's operator has not allowed this site to install (--allow-install)."
    return None


def router(service: Service) -> APIRouter:
    routes, desk = APIRouter(prefix="/v1/packages"), Desk(service)

    @contextmanager
    def allowed(request: Request) -> Iterator[str]:
        if reason := why_no_install(service, request):
            raise CallError("forbidden", reason)
        try:
            yield request.scope["tenant"]
        except (CallError, RuntimeFault):
            raise
        except BridgeError as error:
            raise CallError("invalid_request", str(error)) from error

    @routes.get("")
    def list_packages(request: Request) -> reports.PackageList:
        """The operator's packages and the tenant's own."""
        packages = map(reports.PackageReport.of, desk.packages(request.scope["tenant"]))
        refusal = why_no_install(service, request)
        return reports.PackageList(refusal=refusal, packages=list(packages))

    @routes.post("/inspect")
    async def inspect(request: Request) -> reports.Summary:
        """Says what a package asks for. The body is its archive, or JSON with its `url`."""
        query = read_query(reports.InspectQuery, request)

        async def fetch(archive: Path) -> str:
            if request.headers.get("content-type", "").startswith("application/json"):
                wish = await read_body(reports.Download, request, service.limits)
                return await desk.download(wish, archive)
            await desk.receive(chunks(request), archive)
            return query.filename

        with allowed(request) as tenant:
            return await desk.inspect(tenant, query, fetch)

    @routes.post("/install")
    async def install(request: Request) -> reports.Job:
        """Begins to install or update what was inspected."""
        with allowed(request) as tenant:
            wish = await read_body(reports.InstallRequest, request, service.limits)
            origin = Origin(tenant=tenant, site=wish.site, site_url=wish.site_url)
            return desk.install(origin, wish.staged)

    @routes.get("/jobs/{job_id}")
    async def job(request: Request, job_id: str) -> reports.Job:
        """How far the tenant's latest installation is."""
        return desk.job(request.scope["tenant"], job_id)

    @routes.post("/remove")
    async def remove(request: Request) -> reports.PackageReport:
        """Removes one of the tenant's packages, for all of its sites."""
        with allowed(request) as tenant:
            wish = await read_body(reports.RemoveRequest, request, service.limits)
            return reports.PackageReport.of(await desk.remove(tenant, wish))

    return routes

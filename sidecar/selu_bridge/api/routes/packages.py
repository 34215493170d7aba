"""The routes through which a site installs, updates and removes packages."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Annotated

from fastapi import APIRouter, Query, Request

from selu_bridge.api.requests import JsonRoute, Tenant, chunks, read_json
from selu_bridge.application import Application
from selu_bridge.core.errors import BridgeError, CallError
from selu_bridge.packages import messages
from selu_bridge.runtimes.base import RuntimeFault
from selu_bridge.state.packages import Origin

_ARCHIVE_OR_URL = {
    "application/octet-stream": {},
    "application/json": {"schema": messages.Download.model_json_schema()},
}


def why_no_install(app: Application, request: Request) -> str | None:
    if app.runtime.name == "kubernetes":
        return "On Kubernetes only the sidecar's operator can install."
    if app.runtime.warning:
        return "The process runtime isolates nothing, so a site may not install on it."
    if not request.scope.get("may_install"):
        return (
            "The sidecar's operator has not allowed this site to install (serve --allow-install)."
        )
    return None


def router(app: Application) -> APIRouter:
    routes = APIRouter(prefix="/v1/packages", route_class=JsonRoute)

    @contextmanager
    def changing_packages(request: Request) -> Iterator[None]:
        """Refuses a tenant that may not install, and reports an installer's error as a 400."""
        if reason := why_no_install(app, request):
            raise CallError("forbidden", reason)
        try:
            yield
        except (CallError, RuntimeFault):
            raise
        except BridgeError as error:
            raise CallError("invalid_request", str(error)) from error

    @routes.get("")
    def list_packages(tenant: Tenant, request: Request) -> messages.PackageList:
        """The operator's packages and the tenant's own."""
        packages = map(messages.PackageReport.of, app.installs.packages(tenant))
        return messages.PackageList(refusal=why_no_install(app, request), packages=list(packages))

    @routes.post("/inspect", openapi_extra={"requestBody": {"content": _ARCHIVE_OR_URL}})
    async def inspect(
        tenant: Tenant, query: Annotated[messages.InspectQuery, Query()], request: Request
    ) -> messages.Summary:
        """Says what a package asks for. The body is its archive, or JSON with its `url`."""

        async def fetch(archive: Path) -> str:
            if request.headers.get("content-type", "").startswith("application/json"):
                _, download = await read_json(request, messages.Download, app.limits)
                return await app.installs.download(tenant, download, archive)
            await app.installs.receive(chunks(request), archive)
            return query.filename

        with changing_packages(request):
            return await app.installs.inspect(tenant, query, fetch)

    @routes.post("/inspect-server")
    async def inspect_server(
        tenant: Tenant,
        query: Annotated[messages.InspectQuery, Query()],
        body: messages.PastedServer,
        request: Request,
    ) -> messages.Summary:
        """Says what would be installed for an MCP server, and runs nothing of it."""
        with changing_packages(request):
            return await app.installs.inspect_server(tenant, query, body)

    @routes.post("/install")
    async def install(
        tenant: Tenant, body: messages.InstallRequest, request: Request
    ) -> messages.Job:
        """Begins to install or update what was inspected."""
        with changing_packages(request):
            origin = Origin(tenant=tenant, site=body.site, site_url=body.site_url)
            return app.installs.install(origin, body.staged)

    @routes.get("/jobs/{job_id}")
    async def job(tenant: Tenant, job_id: str) -> messages.Job:
        """How far the tenant's latest installation is."""
        return app.installs.job(tenant, job_id)

    @routes.post("/remove")
    async def remove(
        tenant: Tenant, body: messages.RemoveRequest, request: Request
    ) -> messages.PackageReport:
        """Removes one of the tenant's packages, for all of its sites."""
        with changing_packages(request):
            removed = await app.installs.remove(tenant, body)
        await app.catalog.refresh_all()
        app.open_calls.cancel_revoked()
        return messages.PackageReport.of(removed)

    return routes

"""The routes that list capabilities and lint a description."""

from fastapi import APIRouter, Request, Response

from selu_bridge.api.requests import JsonRoute, Tenant, read_json
from selu_bridge.application import Application
from selu_bridge.calls.request import Body, Name, SyncRequest
from selu_bridge.catalog.installed import Installed
from selu_bridge.core import jsontext
from selu_bridge.lint.tools import description_warnings


class LintRequest(Body):
    """A tool's name, and the description to check."""

    name: Name
    description: str


def router(app: Application) -> APIRouter:
    routes = APIRouter(prefix="/v1", route_class=JsonRoute)

    @routes.get("/catalog")
    async def catalog(tenant: Tenant, request: Request) -> Response:
        """Reads the folders again, and gives `capabilities`, `problems` and `runtime`."""
        _, body = await read_json(request, SyncRequest, app.limits)
        return await sync(tenant, body)

    @routes.post("/catalog", name="catalog")
    async def sync(tenant: Tenant, request: SyncRequest) -> Response:
        """The catalog for one site, in its language and with its dynamic tools."""

        def describe(installed: Installed) -> jsontext.JsonObject:
            unmet = app.access.unmet_needs(tenant, installed.capability, request.site_url)
            config = request.config_for(installed.installation).config
            versions = app.versions.describe(tenant, request.site, installed)
            return installed.to_json(request.locale, unmet, config) | versions

        await app.catalog.sync(tenant, request.site)
        await app.versions.record_sync(tenant, request.site, request.site_url, request.accepted)
        problems = await app.discovery.refresh(tenant, request)
        described = await app.catalog.registry.to_json(tenant, request.site, describe, problems)
        return Response(jsontext.encode(described), media_type="application/json")

    @routes.post("/lint")
    async def lint(tool: LintRequest) -> dict[str, list[str]]:
        """Gives `warnings` about a tool's description."""
        return {"warnings": description_warnings(tool.name, tool.description)}

    return routes

"""The routes that store and return a user's files."""

from urllib.parse import quote

from fastapi import APIRouter, Request, Response
from fastapi.responses import FileResponse

from selu_bridge.api.requests import FILE_BODY, Tenant, chunks
from selu_bridge.api.responses import other_content
from selu_bridge.application import Application
from selu_bridge.calls.request import Name
from selu_bridge.core.jsontext import JsonObject


def router(app: Application) -> APIRouter:
    routes = APIRouter(prefix="/v1/files")

    @routes.post("", openapi_extra=FILE_BODY)
    async def upload(
        tenant: Tenant,
        request: Request,
        site: Name = "default",
        user: Name = "default",
        filename: str = "",
        mime_type: str = "",
    ) -> JsonObject:
        """Stores the body as a user's file, and gives its `artifact_id`."""
        files = app.files.of(tenant, site, user)
        return (await files.put(filename, mime_type, chunks(request))).to_json()

    @routes.get("/{artifact_id}", **other_content("*/*"))
    async def download(
        tenant: Tenant, artifact_id: str, site: Name = "default", user: Name = "default"
    ) -> Response:
        """A user's file."""
        file = await app.files.of(tenant, site, user).get(artifact_id)
        headers = {"Content-Type": file.mime_type, "Selu-Filename": quote(file.filename, safe="")}
        return FileResponse(file.path, 200, headers, file.mime_type, filename=file.filename)

    return routes

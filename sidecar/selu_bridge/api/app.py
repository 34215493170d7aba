"""The routes. They take and give bytes: FastAPI's own JSON handling doubles a call's cost."""

from urllib.parse import quote

from fastapi import FastAPI, Request, Response
from prometheus_client import CONTENT_TYPE_LATEST, generate_latest
from starlette.exceptions import HTTPException
from starlette.responses import FileResponse
from starlette.types import ASGIApp

from selu_bridge import jsontext
from selu_bridge.api import openapi, operations, packages
from selu_bridge.api.guard import Guard
from selu_bridge.api.invoking import Invoking
from selu_bridge.api.requests import chunks, read_body, read_query
from selu_bridge.api.responses import Reply, refusal
from selu_bridge.calls.request import FileQuery, LintRequest, SyncRequest
from selu_bridge.calls.service import Service
from selu_bridge.catalog import descriptions
from selu_bridge.environment import VERSION
from selu_bridge.errors import CallError
from selu_bridge.keyring import Keyring
from selu_bridge.runtimes.base import RuntimeFault
from selu_bridge.serving import Serving


def create_app(service: Service, keyring: Keyring, serving: Serving) -> ASGIApp:
    app = FastAPI(title="Selu Bridge", version=VERSION, openapi_url=None, redirect_slashes=False)
    app.include_router(operations.router(service))
    app.include_router(packages.router(service))
    invoking = Invoking(app, service)

    @app.post("/v1/invoke/{capability}/{tool}")
    async def invoke(request: Request) -> Response:
        """Calls a tool."""
        return Reply(await invoking.outcome(request.scope, request.receive, **request.path_params))

    @app.get("/v1/calls/{call_id}")
    async def call_status(request: Request, call_id: str) -> Response:
        """How a call stands."""
        return Reply(await service.status(request.scope["tenant"], call_id))

    @app.get("/v1/catalog")
    @app.post("/v1/catalog")
    async def catalog(request: Request) -> Response:
        """Reads the folders again, and gives `capabilities`, `problems` and `runtime`."""
        sync = await read_body(SyncRequest, request, service.limits)
        return _json(await service.catalog(request.scope["tenant"], sync))

    @app.post("/v1/lint")
    async def lint(request: Request) -> Response:
        """Gives `warnings` about a tool's description."""
        tool = await read_body(LintRequest, request, service.limits)
        return _json({"warnings": descriptions.warnings(tool.name, tool.description)})

    @app.post("/v1/files")
    async def upload(request: Request) -> Response:
        """Stores the body as a user's file, and gives its `artifact_id`."""
        query = read_query(FileQuery, request)
        files = service.files.of(request.scope["tenant"], query.site, query.user)
        return _json((await files.put(query.filename, query.mime_type, chunks(request))).to_json())

    @app.get("/v1/files/{artifact_id}")
    async def download(request: Request, artifact_id: str) -> Response:
        """A user's file."""
        query = read_query(FileQuery, request)
        file = await service.files.of(request.scope["tenant"], query.site, query.user).get(
            artifact_id
        )
        headers = {"Content-Type": file.mime_type, "Selu-Filename": quote(file.filename, safe="")}
        return FileResponse(file.path, 200, headers, file.mime_type, filename=file.filename)

    @app.get("/healthz")
    async def health() -> dict[str, str]:
        """Needs no token."""
        return {"status": "ok"}

    @app.get("/metrics")
    async def metrics() -> Response:
        """For Prometheus. Needs the metrics token."""
        return Response(generate_latest(service.records.metrics()), media_type=CONTENT_TYPE_LATEST)

    @app.get("/openapi.json")
    async def description() -> Response:
        """This description."""
        return _json(openapi.describe(app))

    @app.exception_handler(CallError)
    async def refuse(_request: Request, error: CallError) -> Response:
        return refusal(error)

    @app.exception_handler(RuntimeFault)
    async def engine_failed(_request: Request, fault: RuntimeFault) -> Response:
        return refusal(CallError("container_failed", str(fault)))

    @app.exception_handler(HTTPException)
    async def no_route(request: Request, error: HTTPException) -> Response:
        code = "method_not_allowed" if error.status_code == 405 else "not_found"
        return refusal(CallError(code, f"There is no route {request.method} {request.url.path}."))

    if service.replicas:
        from selu_bridge.api.forwarding import Forwarding

        return Guard(Forwarding(invoking, service, service.replicas, serving), keyring, None)
    return Guard(invoking, keyring, service.runtime.subnet)


def _json(value: object) -> Response:
    return Response(jsontext.encode(value), media_type="application/json")

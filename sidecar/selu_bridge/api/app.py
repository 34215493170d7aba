"""Builds the FastAPI app from the routes, and gives every error the same JSON shape."""

from fastapi import FastAPI, Request, Response
from fastapi.exceptions import RequestValidationError
from prometheus_client import CONTENT_TYPE_LATEST, generate_latest
from starlette.exceptions import HTTPException
from starlette.types import ASGIApp

from selu_bridge.api.direct_invoke import DirectInvoke
from selu_bridge.api.requests import invalid_request
from selu_bridge.api.responses import EXPECTED_FAULTS, Failure, other_content, refusal, refusal_for
from selu_bridge.api.routes import calls, catalog, files, operations, packages, queue, versions
from selu_bridge.application import Application
from selu_bridge.core.environment import VERSION
from selu_bridge.core.errors import CallError
from selu_bridge.core.jsontext import JsonObject


def create_api(app: Application) -> ASGIApp:
    """The routes alone. They rely on `Authentication` in front of them."""
    api = FastAPI(
        title="Selu Bridge",
        version=VERSION,
        openapi_url=None,
        redirect_slashes=False,
        responses={"default": {"model": Failure, "description": "A refusal or a fault."}},
    )
    api.state.application = app
    for module in (calls, catalog, files, operations, packages, queue, versions):
        api.include_router(module.router(app))

    @api.get("/healthz", openapi_extra={"security": []})
    async def health() -> JsonObject:
        """Needs no token. It is 200 even when `degraded`, since a restart would mend nothing."""
        codes = [problem.code for problem in app.disk.problems]
        return {"status": "degraded", "problems": codes} if codes else {"status": "ok"}

    @api.get("/metrics", **other_content("text/plain"))
    async def metrics() -> Response:
        """For Prometheus. Needs the metrics token."""
        await app.disk.refresh()
        return Response(generate_latest(app.metrics.collect()), media_type=CONTENT_TYPE_LATEST)

    @api.get("/openapi.json")
    async def description() -> JsonObject:
        """This description."""
        document = api.openapi()
        document["components"]["securitySchemes"] = {"token": {"type": "http", "scheme": "bearer"}}
        return document | {"security": [{"token": []}]}

    async def refuse(_request: Request, fault: Exception) -> Response:
        return refusal_for(fault)

    for kind in EXPECTED_FAULTS:
        api.add_exception_handler(kind, refuse)

    @api.exception_handler(RequestValidationError)
    async def invalid_parameter(_request: Request, error: RequestValidationError) -> Response:
        first = error.errors()[0]
        return refusal(invalid_request(first["loc"][1:], first["msg"]))

    @api.exception_handler(HTTPException)
    async def no_route(request: Request, error: HTTPException) -> Response:
        code = "method_not_allowed" if error.status_code == 405 else "not_found"
        return refusal(CallError(code, f"There is no route {request.method} {request.url.path}."))

    return DirectInvoke(api, app)

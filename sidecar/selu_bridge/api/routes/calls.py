"""The routes that call a tool, and that tell how a call stands."""

from fastapi import APIRouter, Request, Response

from selu_bridge.api.requests import JsonRoute, Tenant
from selu_bridge.api.responses import Pending, Success, respond
from selu_bridge.application import Application
from selu_bridge.calls.request import CallRequest


def router(app: Application) -> APIRouter:
    routes = APIRouter(
        prefix="/v1",
        route_class=JsonRoute,
        responses={202: {"model": Pending, "description": "Still running."}},
    )

    @routes.post("/invoke/{capability}/{tool}", response_model=Success)
    async def invoke(
        tenant: Tenant, capability: str, tool: str, call: CallRequest, request: Request
    ) -> Response:
        """Calls a tool."""
        size, token = len(await request.body()), request.scope["token_digest"]
        return respond(await app.invoker.invoke(tenant, capability, tool, call, size, token))

    @routes.get("/calls/{call_id}", response_model=Success)
    async def call_status(tenant: Tenant, call_id: str) -> Response:
        """How a call stands."""
        return respond(await app.journal.outcome((tenant, call_id)))

    return routes

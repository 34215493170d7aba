"""The routes that call a tool or a hook, and that tell how a call stands or broke."""

from fastapi import APIRouter, Request, Response

from selu_bridge.api.requests import JsonRoute, Tenant
from selu_bridge.api.responses import Pending, Success, respond
from selu_bridge.api.routes import operations
from selu_bridge.application import Application
from selu_bridge.calls.invoker import Target
from selu_bridge.calls.request import CallRequest
from selu_bridge.core.errors import CallError
from selu_bridge.manifests.models import SiteHook
from selu_bridge.pool.history import CallLog


def router(app: Application) -> APIRouter:
    routes = APIRouter(
        prefix="/v1",
        route_class=JsonRoute,
        responses={202: {"model": Pending, "description": "Still running."}},
    )

    async def run(tenant: str, target: Target, call: CallRequest, request: Request) -> Response:
        size, token = len(await request.body()), request.scope["token_digest"]
        return respond(await app.invoker.invoke(tenant, target, call, size, token))

    @routes.post("/invoke/{capability}/{tool}", response_model=Success)
    async def invoke(
        tenant: Tenant, capability: str, tool: str, call: CallRequest, request: Request
    ) -> Response:
        """Calls a tool."""
        return await run(tenant, Target(capability, tool), call, request)

    @routes.post("/prepare/{capability}/{tool}", response_model=Success)
    async def prepare(
        tenant: Tenant, capability: str, tool: str, call: CallRequest, request: Request
    ) -> Response:
        """Has a tool's `prepare` hook check a call. The result has `arguments` and `summary`."""
        return await run(tenant, Target(capability, tool, "prepare"), call, request)

    @routes.post("/hooks/{capability}/{hook}", response_model=Success)
    async def run_hook(
        tenant: Tenant, capability: str, hook: SiteHook, call: CallRequest, request: Request
    ) -> Response:
        """Runs one of a capability's hooks, with no arguments."""
        return await run(tenant, Target(capability, hook=hook), call, request)

    @routes.get("/calls/{call_id}", response_model=Success)
    async def call_status(tenant: Tenant, call_id: str) -> Response:
        """How a call stands."""
        return respond(await app.journal.outcome((tenant, call_id)))

    @routes.get("/capabilities/{capability}/logs/{call_id}")
    async def call_log(target: operations.Target, call_id: str) -> CallLog:
        """What was printed during a site's call that crashed, timed out or lost its container."""
        if log := app.history.call_log(target[0], call_id):
            return log
        raise CallError("not_found", "No log of this call is kept.")

    return routes

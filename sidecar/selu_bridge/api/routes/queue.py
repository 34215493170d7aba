"""The routes that list and cancel a site's calls that have not been handed to a tool."""

from fastapi import APIRouter
from pydantic import BaseModel

from selu_bridge.api.requests import JsonRoute, Tenant
from selu_bridge.application import Application
from selu_bridge.calls.request import Body, Name


class WaitingCall(BaseModel):
    """A call that has not started, with the label that it was sent with."""

    call_id: str
    label: str | None


class Queue(BaseModel):
    """A site's waiting calls, oldest first."""

    calls: list[WaitingCall]


class CancelRequest(Body):
    """The calls to cancel."""

    call_ids: list[str]


class Cancelled(BaseModel):
    """The ids of the calls that were waiting, and now cannot start."""

    cancelled: list[str]


def router(app: Application) -> APIRouter:
    routes = APIRouter(prefix="/v1/queue", route_class=JsonRoute)

    @routes.get("")
    async def queue(tenant: Tenant, site: Name = "default") -> Queue:
        """The site's calls that have not been handed to a tool."""
        calls = app.open_calls.waiting(lambda call: call.person[:2] == (tenant, site))
        return Queue(calls=[WaitingCall(call_id=call.call_id, label=call.label) for call in calls])

    @routes.post("/cancel")
    async def cancel(tenant: Tenant, body: CancelRequest, site: Name = "default") -> Cancelled:
        """Ends those of the calls that still wait, as `cancelled`. The others go on."""
        ids = set(body.call_ids)
        cancelled = await app.open_calls.cancel_and_wait(
            lambda call: call.person[:2] == (tenant, site) and call.call_id in ids,
            "The site cancelled the call while it waited.",
        )
        return Cancelled(cancelled=cancelled)

    return routes

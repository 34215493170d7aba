"""Calls that have not been handed to a tool are listed, and end as `cancelled`."""

import asyncio

import pytest

from selu_bridge.calls import open_calls
from selu_bridge.state.tenants import Tenants
from selu_bridge.state.tokens import token_digest
from support.capabilities import HOOKS
from support.fakes import ONE_AT_A_TIME, fake_sidecar, until

pytestmark = pytest.mark.anyio

WITH_STORAGE = ONE_AT_A_TIME | {"bridge": {"storage": True}}


@pytest.fixture(autouse=True)
def every_call_has_waited_a_while(monkeypatch):
    monkeypatch.setattr(open_calls, "FRESH_SECONDS", 0)


def ending(answer):
    return answer["error"]["code"], answer["error"]["ran"]


async def send(http, call_id, tool="write", **body):
    body = {"call_id": call_id, "wait_seconds": 0, **body}
    assert (await http.post(f"/v1/invoke/fake/{tool}", json=body)).status_code == 202


async def cancel(http, *call_ids, site="default"):
    answer = await http.post(f"/v1/queue/cancel?site={site}", json={"call_ids": call_ids})
    return answer.json()["cancelled"]


async def test_only_waiting_calls_are_listed_and_cancelled(tmp_path):
    async with fake_sidecar(tmp_path, ONE_AT_A_TIME) as app, app.http() as http:
        running = await app.hold(call_id="running")
        request = asyncio.create_task(http.post("/v1/invoke/fake/write", json={"call_id": "a"}))
        await until(lambda: app.open_calls.waiting(bool))
        await send(http, "b", "read", label="for the site's eyes")
        await send(http, "kept")

        assert (await http.get("/v1/queue")).json()["calls"] == [
            {"call_id": "a", "label": None},
            {"call_id": "b", "label": "for the site's eyes"},
            {"call_id": "kept", "label": None},
        ]
        assert await cancel(http, "running", "a", "b", "unknown") == ["a", "b"]
        for answer in (await request, await http.get("/v1/calls/a"), await http.get("/v1/calls/b")):
            assert (answer.status_code, *ending(answer.json())) == (409, "cancelled", "no")
            assert answer.json()["meta"]["call_id"] in "ab"
        app.runtime.release.set()
        assert [(await running)["result"], (await app.outcome("kept"))["result"]] == [0, 0]
        assert app.runtime.invocations == 2
        assert await app.container_of(call_id="a") == 0


async def test_another_site_or_tenant_neither_sees_nor_cancels_a_call(tmp_path):
    async with fake_sidecar(tmp_path, ONE_AT_A_TIME, tenants=["bakery"]) as app:
        own, other = app.http(), app.http("bakery")
        await app.hold()
        await send(own, "a")

        for http, site in ((own, "other"), (other, "default")):
            assert (await http.get(f"/v1/queue?site={site}")).json() == {"calls": []}
            assert await cancel(http, "a", site=site) == []
        assert await cancel(own, "a") == ["a"]


async def test_a_label_is_bounded_and_is_no_part_of_the_call(tmp_path):
    async with fake_sidecar(tmp_path) as app, app.http() as http:
        first = await app.call(call_id="a", label="first-label")
        refusal = await http.post("/v1/invoke/fake/write", json={"label": "x" * 1001})

        assert await app.call(call_id="a", label="second") == first
        assert "first-label" not in repr(app.runtime.started[0].invocations)
        assert refusal.json()["error"]["message"].startswith("label:")


@pytest.mark.parametrize("turns", range(12))
async def test_a_cancellation_holds_however_close_the_call_is_to_its_start(tmp_path, turns):
    async with fake_sidecar(tmp_path, ONE_AT_A_TIME) as app:
        await app.hold(tool="read")
        call = asyncio.create_task(app.call("read", call_id="a"))
        await until(lambda: app.open_calls.waiting(bool))
        app.runtime.release.set()
        # Blocks until the held call's timer is due, so that each turn of the loop is one step.
        sum(range(200_000))
        for _ in range(turns):
            await asyncio.sleep(0)
        cancelled = await app.open_calls.cancel_and_wait(bool, "Cancelled.")

        assert ("error" in await call) == bool(cancelled) == (app.runtime.invocations == 1)
        assert await app.container_of() == 0


async def test_a_call_is_cancelled_while_its_container_starts(tmp_path):
    async with fake_sidecar(tmp_path, {"class": "environment", "bridge": HOOKS}) as app:
        app.runtime.may_start.clear()
        await send(app.http(), "a", "read")

        assert await cancel(app.http(), "a") == ["a"]
        app.runtime.may_start.set()
        await app.call()
        assert app.runtime.started[0].tools_called == ["on_start", "write"]


@pytest.mark.parametrize(("method", "action"), [("POST", "stop"), ("DELETE", "data")])
async def test_a_stop_or_a_deletion_of_data_ends_the_queue(tmp_path, method, action):
    async with fake_sidecar(tmp_path, WITH_STORAGE) as app, app.http() as http:
        for site in ("default", "other"):
            await app.hold(site=site)
            await send(http, site, site=site)
        request = asyncio.create_task(http.request(method, f"/v1/capabilities/fake/{action}"))

        assert ending(await app.outcome("default")) == ("cancelled", "no")
        app.runtime.release.set()
        assert (await request).status_code == 200
        assert (await app.outcome("other"))["result"] == 1
        assert len(app.runtime.started) == 2


@pytest.mark.parametrize("is_released_at_once", [True, False])
async def test_a_removed_tenants_calls_do_not_start(tmp_path, is_released_at_once):
    async with fake_sidecar(tmp_path, ONE_AT_A_TIME, tenants=["bakery"]) as app:
        await app.hold(tenant="bakery")
        await send(app.http("bakery"), "a")
        Tenants(app.state).remove("bakery")
        if is_released_at_once:
            app.runtime.release.set()

        assert ending(await app.outcome("a", "bakery")) == ("cancelled", "no")
        assert app.runtime.invocations == 1


async def test_only_the_calls_of_a_revoked_token_are_cancelled(tmp_path):
    async with fake_sidecar(tmp_path, ONE_AT_A_TIME) as app:
        await app.hold()
        await send(app.http(), "old")
        Tenants(app.state).rotate("default", token_digest(app.state.token()))
        await send(app.http(), "new")
        Tenants(app.state).revoke_old_tokens("default")
        app.runtime.release.set()

        assert ending(await app.outcome("old")) == ("cancelled", "no")
        assert (await app.outcome("new"))["result"] == 0


async def test_the_calls_of_a_removed_capability_do_not_start(tmp_path):
    async with fake_sidecar(tmp_path, ONE_AT_A_TIME) as app:
        await app.hold()
        await send(app.http(), "a")
        (tmp_path / "manifest.yaml").unlink()
        await app.catalog.reload()
        app.runtime.release.set()

        assert ending(await app.outcome("a")) == ("cancelled", "no")

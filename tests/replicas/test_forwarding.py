"""Calls, a site's queue and a user's removal through another replica. tests/cluster has pods."""

import asyncio
from contextlib import AsyncExitStack
from types import SimpleNamespace

import httpx
import pytest
import uvicorn

from selu_bridge.api.app import create_api
from selu_bridge.api.authentication import Authentication
from selu_bridge.api.server import configure, listen
from selu_bridge.replicas.forwarding import Forwarding
from selu_bridge.replicas.journal_files import FileStore
from selu_bridge.state.keyring import Keyring
from selu_bridge.state.replicas import Replicas
from selu_bridge.state.serving import ListenInfo
from support.fakes import ONE_AT_A_TIME, fake_sidecar, until

pytestmark = pytest.mark.anyio


async def start_replica(stack, folder):
    sidecar = fake_sidecar(folder, ONE_AT_A_TIME, FileStore(folder / "calls"))
    app, listener = await stack.enter_async_context(sidecar), listen("127.0.0.1", 0)
    own = ListenInfo(port=listener.getsockname()[1])
    replicas = Replicas(app.state, own.host, own.port)
    stack.enter_context(replicas.present())
    replicas.arrive()
    forwarding = Forwarding(create_api(app), app, replicas, own)
    api = Authentication(forwarding, Keyring(app.state, False, []), None)
    server = uvicorn.Server(configure(api, None, None))
    stack.push_async_callback(asyncio.wait, [asyncio.create_task(server.serve([listener]))])
    stack.callback(setattr, server, "should_exit", True)
    await until(lambda: server.started)
    headers = {"Authorization": f"Bearer {app.state.token()}"}
    http = httpx.AsyncClient(base_url=own.url, headers=headers, trust_env=False, timeout=60)
    return SimpleNamespace(app=app, replicas=replicas, http=await stack.enter_async_context(http))


async def test_a_site_that_has_just_moved_is_not_sent_to_its_old_replica_again(tmp_path):
    async with AsyncExitStack() as stack:
        first, second = [await start_replica(stack, tmp_path) for _ in range(2)]

        async def calls_after_one_through(replica):
            answer = await replica.http.post("/v1/invoke/fake/write", json={"site": "s"})
            assert answer.status_code == 200
            return [one.app.runtime.invocations for one in (first, second)]

        assert await calls_after_one_through(first) == [1, 0]
        assert await calls_after_one_through(second) == [2, 0]
        assert await calls_after_one_through(second) == [3, 0]
        assert first.replicas.leave()
        assert await calls_after_one_through(second) == [3, 1]
        assert await calls_after_one_through(first) == [3, 2]


@pytest.mark.parametrize("is_leaving", [False, True])
async def test_the_other_replica_lists_and_cancels_calls_and_removes_a_user(tmp_path, is_leaving):
    async with AsyncExitStack() as stack:
        first, second = [await start_replica(stack, tmp_path) for _ in range(2)]

        async def send(replica, call_id, user):
            body = {"call_id": call_id, "user": user, "site": "s", "wait_seconds": 0}
            body["arguments"] = {"hold": True}
            assert (await replica.http.post("/v1/invoke/fake/write", json=body)).status_code == 202

        async def waiting():
            calls = (await second.http.get("/v1/queue?site=s")).json()["calls"]
            return sorted(call["call_id"] for call in calls)

        await send(first, "running", "cem")
        await until(lambda: first.app.runtime.invocations)
        for call_id, user in (("a", "ann"), ("b", "bob"), ("c", "cem")):
            await send(second, call_id, user)
        if is_leaving:
            assert first.replicas.leave()

        assert await waiting() == ["a", "b", "c"]
        cancel = await second.http.post("/v1/queue/cancel?site=s", json={"call_ids": ["a", "x"]})
        assert cancel.json() == {"cancelled": ["a"]}
        assert (await second.http.post("/v1/queue/cancel?site=s")).status_code == 400
        assert (await second.http.delete("/v1/users?site=s&user=bob")).json() == {"removed": True}
        assert (await second.http.delete("/v1/users?site=s")).status_code == 400
        assert await waiting() == ["c"]
        await first.app.outcome("b")
        for call_id in "ab":
            error = (await second.http.get(f"/v1/calls/{call_id}")).json()["error"]
            assert (error["code"], error["ran"]) == ("cancelled", "no")
        assert (await second.http.get("/v1/status")).json()["problems"] == []

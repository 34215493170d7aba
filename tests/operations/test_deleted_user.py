"""Deleting a user removes what was theirs, and nothing of anyone else's."""

import asyncio

import pytest

from selu_bridge.calls.journal_sqlite import SqliteStore
from selu_bridge.protocols.base import Reply
from selu_bridge.replicas.journal_files import FileStore
from support.capabilities import ENVIRONMENT, write_probe
from support.fakes import ONE_AT_A_TIME, fake_sidecar

PATHS = ["$SELU_WORKSPACE_ROOT/note", "$SELU_BRIDGE_CACHE/note"]


@pytest.mark.anyio
@pytest.mark.parametrize("store", [SqliteStore, FileStore])
async def test_answers_go_and_a_write_still_runs_at_most_once(tmp_path, store):
    start = lambda: fake_sidecar(tmp_path, ONE_AT_A_TIME, store(tmp_path / "journal"))
    async with start() as app, app.http() as http:
        app.runtime.reply = Reply(b'"private words"')
        await app.call(user="ann", call_id="answered")
        await app.call(user="ann", call_id="job", wait_seconds=0)
        await app.finish_calls()
        await app.hold(user="ann", call_id="running", wait_seconds=0)
        await app.call(user="ann", call_id="waiting", wait_seconds=0)
        for _ in range(2):
            assert (await http.delete("/v1/users?user=ann")).json() == {"removed": True}
        app.runtime.release.set()
        await app.finish_calls()

        assert (await app.outcome("waiting"))["error"]["code"] == "cancelled"
        for call_id in ("answered", "job", "running"):
            error = (await app.outcome(call_id))["error"]
            assert (error["code"], error["ran"]) == ("result_expired", "yes")
        on_disk = [*tmp_path.glob("journal*"), *tmp_path.glob("journal/*/*")]
        assert not any(b"private" in file.read_bytes() for file in on_disk if file.is_file())
        await app.call(user="bob", call_id="bobs", wait_seconds=0)
        await app.finish_calls()
    async with start() as restarted:
        await restarted.http().delete("/v1/users?user=ann")

        assert (await restarted.error(user="ann", call_id="job"))["code"] == "result_expired"
        assert (await restarted.outcome("bobs"))["result"] == "private words"
        assert restarted.runtime.started == []


@pytest.mark.anyio
async def test_only_that_users_containers_and_their_logs_go(tmp_path):
    async with fake_sidecar(tmp_path, tenants=["bakery"]) as app, app.http() as http:
        app.runtime.output = "private words"
        held = await app.hold(user="ann")
        for other in ({"user": "bob"}, {"site": "other"}, {"tenant": "bakery"}):
            await app.call(**{"user": "ann", **other})
        await http.delete("/v1/users?user=ann")
        logs = (await http.get("/v1/capabilities/fake")).json()["logs"]

        assert app.runtime.running == [1, 2, 3]
        assert (await asyncio.wait_for(held, 60))["error"]["ran"] == "maybe"
        assert [log["user"] for log in logs] == ["bob"]


@pytest.mark.slow
def test_a_new_user_with_the_same_id_finds_nothing(start_sidecar, runtime, tmp_path):
    folder = write_probe(tmp_path, "probe", cache={"enabled": True}, **ENVIRONMENT)
    api = start_sidecar(runtime, folder)
    files = {}
    for user in ("7", "8"):
        for path in PATHS:
            api.result("probe/file", {"path": path, "text": "mine"}, user=user)
        stored = api.http.post(f"/v1/files?user={user}", content=b"mine").json()
        files[user] = f"/v1/files/{stored['artifact_id']}?user={user}"

    assert api.http.delete("/v1/users?user=7").json() == {"removed": True}
    assert len(api.containers()) == 1
    assert [api.http.get(file).status_code for file in files.values()] == [404, 200]
    for path in PATHS:
        answer = api.invoke("probe/file", {"path": path}, user="7").json()
        assert "failure" in answer["result"]
        assert "notice" not in answer["meta"]
        assert api.result("probe/file", {"path": path}, user="8") == {"text": "mine"}

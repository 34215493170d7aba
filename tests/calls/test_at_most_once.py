"""The journal runs a call id at most once, with either store and across a restart."""

import asyncio
import json

import pytest

from selu_bridge.calls import journal, recent_answers
from selu_bridge.calls.journal_sqlite import SqliteStore
from selu_bridge.calls.journal_store import store_failed
from selu_bridge.core.errors import CallError
from selu_bridge.replicas.journal_files import FileStore
from support.fakes import fake_sidecar

pytestmark = pytest.mark.anyio

HOLD = {"arguments": {"hold": True}}


@pytest.fixture(params=[SqliteStore, FileStore])
def start(request, tmp_path):
    """Starts a sidecar. All of a test's sidecars have the same journal on disk."""
    return lambda **limits: fake_sidecar(
        tmp_path, store=request.param(tmp_path / "journal"), **limits
    )


async def status(app, call_id, tenant="default"):
    return json.loads((await app.journal.outcome((tenant, call_id))).body)


async def test_simultaneous_and_later_repeats_get_the_one_answer(start):
    async with start() as app:
        answers = await asyncio.gather(*(app.call(call_id="a") for _ in range(10)))

        assert answers == [await app.call(call_id="a")] * 10
        assert app.runtime.invocations == 1


@pytest.mark.parametrize("change", [{"arguments": {"a": 1}}, {"user": "bob"}, {"site": "other"}])
async def test_an_id_that_is_reused_for_another_call_is_refused(start, change):
    async with start() as app:
        await app.call(call_id="a")
        with pytest.raises(CallError, match="belongs to another call"):
            await app.call(call_id="a", **change)
    async with start() as restarted:
        assert (await restarted.error(call_id="a", **change))["code"] == "call_id_reused"
        assert (await status(restarted, "a"))["error"]["ran"] == "yes"
        assert restarted.runtime.started == []


async def test_each_tenant_has_call_ids_of_its_own(start):
    async with start() as app:
        await app.call(call_id="a")
        with pytest.raises(CallError, match="knows no call"):
            await status(app, "a", tenant="other")

        assert await app.container_of(call_id="a", tenant="other") == 1


@pytest.mark.parametrize("store", [SqliteStore, FileStore])
async def test_a_call_that_did_not_run_may_be_sent_again_at_once(store, tmp_path):
    class SlowDisk(store):
        async def write(self, key, record):
            await asyncio.sleep(0.05)
            await super().write(key, record)

    async with fake_sidecar(tmp_path, store=SlowDisk(tmp_path / "journal")) as app:
        assert (await app.error(call_id="a", pin="old"))["ran"] == "no"
        assert await app.container_of(call_id="a") == 0


async def test_after_a_restart_a_write_is_remembered_without_its_answer_and_a_read_is_not(start):
    async with start() as app:
        await app.call("write", call_id="written")
        await app.call("read", call_id="read")
    async with start() as restarted:
        error = await restarted.error("write", call_id="written")

        assert (error["code"], error["ran"]) == ("result_expired", "yes")
        assert "result" in await restarted.call("read", call_id="read")
        assert restarted.runtime.started[0].tools_called == ["read"]


async def test_a_write_is_on_disk_as_interrupted_while_it_runs(start):
    async with start() as app, start() as after_a_crash:
        await app.hold(call_id="a")
        error = await after_a_crash.error(call_id="a", **HOLD)

        assert (error["code"], error["ran"]) == ("interrupted", "maybe")
        assert after_a_crash.runtime.started == []


async def test_a_jobs_answer_outlasts_a_restart(start):
    async with start() as app:
        assert (await app.call(call_id="a", wait_seconds=0, **HOLD))["pending"]["id"] == "a"
        assert "pending" in await status(app, "a")
        app.runtime.release.set()
        await app.finish_calls()
    async with start() as restarted:
        assert (await status(restarted, "a"))["result"] == 0


async def test_a_client_that_hangs_up_does_not_cancel_its_call(start):
    async with start() as app:
        (await app.hold(call_id="a")).cancel()
        app.runtime.release.set()
        await app.finish_calls()

        assert (await status(app, "a"))["result"] == 0


async def test_a_write_that_has_left_the_memory_still_does_not_run_again(start, monkeypatch):
    monkeypatch.setattr(recent_answers, "KEEP_CALLS", 1)
    async with start() as app:
        for call_id in "ab":
            await app.call(call_id=call_id)
        await app.finish_calls()

        assert (await app.error(call_id="a"))["code"] == "result_expired"
        assert app.runtime.invocations == 2


async def test_only_a_few_of_a_sites_requests_wait_past_the_grace(start, monkeypatch):
    monkeypatch.setattr(journal, "GRACE_SECONDS", 0.01)
    async with start(max_waiting=2) as app:
        calls = [asyncio.create_task(app.call(wait_seconds=600, **HOLD)) for _ in range(3)]
        await asyncio.wait(calls, return_when=asyncio.FIRST_COMPLETED)
        app.runtime.release.set()

        assert sorted("pending" in answer for answer in await asyncio.gather(*calls)) == [0, 0, 1]


async def test_no_write_runs_if_it_cannot_be_recorded(tmp_path):
    class FullDisk(FileStore):
        async def write_unless_run(self, key, record):
            raise store_failed(OSError("No space left on device"))

    async with fake_sidecar(tmp_path, store=FullDisk(tmp_path / "journal")) as app:
        error = await app.error("write")

        assert (error["code"], error["ran"], app.runtime.started) == ("internal_error", "no", [])
        assert "result" in await app.call("read")

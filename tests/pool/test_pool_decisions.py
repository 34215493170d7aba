"""When the pool starts, reuses and stops containers, on a fake runtime."""

import asyncio
from types import SimpleNamespace

import pytest

from selu_bridge.pool import backoff
from selu_bridge.runtimes.launch import Owner
from support.fakes import ONE_AT_A_TIME, fake_sidecar, until

pytestmark = pytest.mark.anyio


async def open_calls(app):
    return sum(report.calls for report in await app.status.containers("default", None, False))


async def queued(app, **body):
    """Returns the task of a call that has entered the pool."""
    before, task = await open_calls(app), asyncio.create_task(app.call(**body))
    while await open_calls(app) == before and not task.done():
        await asyncio.sleep(0.001)
    return task


def whole_site(app):
    return Owner("default", "default", app.catalog.registry.installed["fake"].installation)


@pytest.mark.parametrize("other", ["tenant", "site", "user", "session"])
async def test_a_container_is_reused_only_by_its_owner(tmp_path, other):
    own = {"tenant": "a", "site": "a", "user": "a", "session": "a"}
    async with fake_sidecar(tmp_path) as app:
        containers = [await app.container_of(**who) for who in (own, own | {other: "b"}, own)]

    assert containers == [0, 1, 0]


async def test_a_shared_container_serves_all_users_of_one_site(tmp_path):
    callers = [{"user": "ann"}, {"user": "bob"}, {"user": "ann", "site": "other"}]
    async with fake_sidecar(tmp_path, ONE_AT_A_TIME) as app:
        assert [await app.container_of(**who) for who in callers] == [0, 0, 1]


async def test_simultaneous_first_calls_share_one_start(tmp_path):
    async with fake_sidecar(tmp_path) as app:
        assert set(await asyncio.gather(*(app.container_of() for _ in range(50)))) == {0}
        assert len(app.runtime.started) == 1


async def test_calls_past_the_manifests_limit_wait_and_past_the_queue_are_refused(tmp_path):
    async with fake_sidecar(tmp_path, ONE_AT_A_TIME, max_queue=1) as app:
        running, waiting = await app.hold(), await queued(app)
        refusal = await app.error()

        assert (refusal["code"], refusal["ran"], refusal["retry_after"]) == ("overloaded", "no", 2)
        assert await app.container_of(tenant="other") == 1
        assert len(app.runtime.started[0].invocations) == 1
        app.runtime.release.set()
        assert [(await call)["result"] for call in (running, waiting)] == [0, 0]


async def test_a_call_gives_up_on_a_container_that_stays_busy(tmp_path):
    async with fake_sidecar(tmp_path, ONE_AT_A_TIME, call_seconds=0.01, start_seconds=1) as app:
        await app.hold()
        refusal = await app.error()

        assert "stayed busy" in refusal["message"]
        assert (refusal["ran"], await open_calls(app)) == ("no", 1)


async def test_an_idle_container_stops_and_its_user_is_told_once(tmp_path):
    async with fake_sidecar(tmp_path, {"sharing": {"idle_timeout_seconds": 0}}) as app:
        assert "notice" not in (await app.call())["meta"]
        await until(lambda: app.runtime.running == [])
        held = await app.hold()
        second = await app.call()
        app.runtime.release.set()

        assert "state from earlier calls is gone" in (await held)["meta"]["notice"]
        assert (second["result"], second["meta"].get("notice")) == (1, None)


async def test_at_the_cap_the_longest_idle_container_stops_first(tmp_path):
    async with fake_sidecar(tmp_path, max_containers=2) as app:
        for user in ("ann", "bob", "ann", "cem"):
            await app.call(user=user)

        assert app.runtime.running == [0, 2]


async def test_at_the_cap_a_busy_container_is_not_stopped(tmp_path):
    async with fake_sidecar(tmp_path, max_containers=1) as app:
        held = await app.hold(user="ann")
        waiting = asyncio.create_task(app.call("read", user="bob"))
        await until(lambda: app.open_calls.waiting(bool))

        assert app.runtime.running == [0]
        app.runtime.release.set()
        assert [(await call)["result"] for call in (held, waiting)] == [0, 1]


async def test_a_successor_starts_only_when_the_old_container_is_gone(tmp_path):
    async with fake_sidecar(tmp_path, ONE_AT_A_TIME) as app:
        await app.call()
        app.runtime.may_stop.clear()
        stopping = asyncio.create_task(app.control.stop(whole_site(app)))
        waiting = await queued(app)

        assert (len(app.runtime.started), waiting.done()) == (1, False)
        app.runtime.may_stop.set()
        await stopping
        assert (await waiting)["result"] == 1


async def test_a_container_that_died_while_idle_is_replaced_before_anything_is_sent(tmp_path):
    async with fake_sidecar(tmp_path) as app:
        await app.call()
        app.runtime.started[0].exit = "exited with status 1"

        assert await app.container_of() == 1
        assert len(app.runtime.started[0].invocations) == 1


async def test_a_rebuilt_image_lets_running_calls_finish_and_serves_new_ones(tmp_path):
    async with fake_sidecar(tmp_path) as app:
        held = await app.hold()
        app.runtime.image = "second-image"
        await app.catalog.reload()
        app.runtime.release.set()

        assert (await held)["result"] == 0
        assert await app.container_of() == 1
        assert app.runtime.started[1].image_id == "second-image"


async def test_a_new_user_gets_the_spare(tmp_path):
    async with fake_sidecar(tmp_path, max_spares=1) as app:
        await app.call(user="ann")
        await until(lambda: len(app.runtime.started) == 2)

        assert app.runtime.started[1].launch.spare_id
        assert await app.container_of(user="bob") == 1
        assert await app.container_of(user="bob") == 1


async def test_a_failing_start_is_paused_for_the_site_until_its_time_is_up(tmp_path, monkeypatch):
    clock = SimpleNamespace(now=0)
    monkeypatch.setattr(backoff, "time", SimpleNamespace(monotonic=lambda: clock.now))
    async with fake_sidecar(tmp_path, start_seconds=0.05) as app:
        app.runtime.unready = "No database."
        errors = [await app.error(user=user) for user in "abcd"]

        assert [error.get("retry_after") for error in errors] == [None, None, None, 1]
        assert all("No database." in error["message"] for error in errors)
        assert len(app.runtime.started) == 3
        app.runtime.unready, clock.now = None, 1
        assert await app.container_of() == 3


async def test_a_start_that_outlasts_a_short_time_out_still_says_why_it_failed(tmp_path):
    async with fake_sidecar(tmp_path, call_seconds=0.01, start_seconds=1) as app:
        app.runtime.unready = "No database."
        app.runtime.may_start.clear()
        # The engine takes longer than the call's own time-out, as a real one often does.
        asyncio.get_running_loop().call_later(0.05, app.runtime.may_start.set)
        error = await app.error()

    assert (error["code"], error["ran"]) == ("container_failed", "no")
    assert "No database." in error["message"]

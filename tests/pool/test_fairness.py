"""No user and no tenant takes the queue, the containers or the memory from another."""

import asyncio

import pytest

from selu_bridge.calls import recent_answers
from support.fakes import ONE_AT_A_TIME, TOOLS, fake_sidecar, until

pytestmark = pytest.mark.anyio

BACKGROUND = {"tools": [TOOLS[1] | {"bridge": {"read_only": True, "background": True}}]}


async def keep_busy(app, callers, expected):
    """Sends a call that holds its container for each caller. `expected` of them must get one."""
    calls = [asyncio.create_task(app.call("read", {"hold": True}, **who)) for who in callers]
    await until(lambda: len(list(app.open_calls)) == len(callers))
    await until(lambda: app.runtime.invocations >= expected)
    return calls


async def test_a_flood_of_background_calls_neither_refuses_nor_delays_another_user(tmp_path):
    async with fake_sidecar(tmp_path, ONE_AT_A_TIME | BACKGROUND) as app:
        await app.hold(tool="read", user="ann")
        flood = [
            await app.call("read", {"background": True}, user="ann", session=str(login))
            for login in range(265)
        ]
        await app.call("read", {"background": True, "by": "bob"}, user="bob", call_id="bob")
        app.runtime.release.set()

        assert (await app.outcome("bob"))["result"] == 0
        assert b"bob" in app.runtime.started[0].invocations[1].arguments
        assert ["pending" in answer for answer in flood] == [True] * 240 + [False] * 25
        assert (flood[-1]["error"]["code"], flood[-1]["error"]["ran"]) == ("overloaded", "no")


@pytest.mark.parametrize(("cap", "share"), [(2, 1), (6, 5)])
async def test_a_user_with_many_logins_leaves_a_container_for_another(tmp_path, cap, share):
    logins = [{"user": "ann", "session": str(login)} for login in range(cap)]
    async with fake_sidecar(tmp_path, max_containers=cap) as app:
        # They all run already, so the share must count their use and not their start.
        for who in logins:
            await app.call(**who)
        calls = await keep_busy(app, logins, cap + share)

        assert await app.container_of(user="bob") == cap
        assert not any(call.done() for call in calls)
        app.runtime.release.set()
        assert all("result" in answer for answer in await asyncio.gather(*calls))


async def test_a_tenant_with_many_users_leaves_a_container_for_another(tmp_path):
    async with fake_sidecar(tmp_path, max_containers=6, tenants=["bakery"]) as app:
        await keep_busy(app, [{"user": str(user)} for user in range(8)], 5)

        assert await app.container_of(tenant="bakery") == 5


async def test_within_a_tenants_share_a_user_leaves_a_container_too(tmp_path):
    async with fake_sidecar(tmp_path, max_containers=6, tenants=["bakery"]) as app:
        await keep_busy(app, [{"user": "ann", "session": str(login)} for login in range(6)], 4)
        await app.hold(user="bob")

        assert await app.container_of(tenant="bakery") == 5


async def test_the_only_tenant_gets_every_container(tmp_path):
    async with fake_sidecar(tmp_path, max_containers=6) as app:
        await keep_busy(app, [{"user": str(user)} for user in range(7)], 6)

        assert len(app.runtime.running) == 6


@pytest.mark.parametrize(
    "greedy",
    [lambda n: {"user": "ann", "session": n}, lambda n: {"tenant": "bakery", "user": n}],
    ids=["user", "tenant"],
)
async def test_new_containers_push_out_their_own_callers_idle_ones(tmp_path, greedy):
    async with fake_sidecar(tmp_path, max_containers=4, tenants=["bakery"]) as app:
        await app.call(user="bob")
        for number in "12345678":
            await app.call(**greedy(number))

        assert await app.container_of(user="bob") == 0


@pytest.mark.parametrize(
    "greedy",
    [lambda _: {"user": "ann"}, lambda n: {"tenant": "bakery", "user": n}],
    ids=["user", "tenant"],
)
async def test_many_calls_do_not_push_anothers_answer_out_of_memory(tmp_path, monkeypatch, greedy):
    monkeypatch.setattr(recent_answers, "KEEP_CALLS", 4)
    async with fake_sidecar(tmp_path, ONE_AT_A_TIME) as app:
        first = await app.call(user="bob", call_id="a")
        for number in "12345678":
            await app.call(**greedy(number))

        assert await app.call(user="bob", call_id="a") == first

"""How much one caller may take, and whose turn is next."""

import asyncio
import random

import pytest

from selu_bridge.core.shares import Person, Turns, room

pytestmark = pytest.mark.anyio


@pytest.mark.parametrize(("size", "most"), [(1, 1), (2, 1), (6, 5), (32, 30), (256, 240)])
def test_a_lone_caller_gets_nearly_everything(size, most):
    assert (room(0, size), room(most, size - most)) == (most, 0)


async def test_tenants_take_turns_and_so_do_each_tenants_users():
    turns, order = Turns(1), []

    async def use(name):
        await turns.take(Person(name[0], "site", name[1]), key := object())
        order.append(name)
        await asyncio.sleep(0)
        turns.release(key)

    await asyncio.gather(*map(use, ["Aa", "Aa", "Aa", "Ab", "Ac", "Ba", "Ba"]))

    assert order == ["Aa", "Ba", "Ab", "Ba", "Ac", "Aa", "Aa"]


@pytest.mark.parametrize("seed", range(10))
async def test_no_place_is_lost_or_given_twice_when_waiters_are_cancelled(seed):
    chance, inside = random.Random(seed), []
    turns = Turns(3, keeps_room=True, has_tenants=lambda: True)

    async def use(person, key):
        await turns.take(person, key)
        inside.append(key)
        try:
            assert len(set(inside)) <= 3
            await asyncio.sleep(0)
        finally:
            inside.remove(key)
            turns.release(key)

    tasks = []
    for _ in range(300):
        person = Person(chance.choice("AB"), "site", chance.choice("abc"))
        tasks.append(asyncio.create_task(use(person, chance.randrange(20))))
        if chance.random() < 0.4:
            chance.choice(tasks[-12:]).cancel()
        if chance.random() < 0.2:
            await asyncio.sleep(0)
    ended = await asyncio.wait_for(asyncio.gather(*tasks, return_exceptions=True), 60)

    assert {type(one) for one in ended} == {type(None), asyncio.CancelledError}
    taken = [turns.take_if_free(Person(name, "site", "a"), name) for name in "CDEF"]
    assert taken == [True, True, True, False]

"""Deadlines, turns and the lifetime of the processes that check values against schemas."""

import asyncio
import os
import random
import signal
import sys
from pathlib import Path

import pytest

from selu_bridge.calls import schema_checks
from selu_bridge.calls.request import CallRequest
from selu_bridge.core.errors import CallError
from selu_bridge.protocols.results import Result
from support.capabilities import load, write_probe
from support.checks import Checked, workers_of

SLOW = {"type": "string", "pattern": "a[ab]{5000}c"}
SCHEMA = {"properties": {"text": SLOW, "n": {"type": "integer"}}}
# Matching this takes over a minute.
COSTLY = {"text": "".join(random.Random(1).choices("ab", k=2**20))}


def workers():
    return workers_of(os.getpid())


async def until(condition):
    async with asyncio.timeout(60):
        while not condition():
            await asyncio.sleep(0.01)


def with_checks(schema=SCHEMA, **limits):
    """Runs the coroutine function at once, and checks that no worker outlives it."""

    async def run(scenario):
        async with Checked(schema, **limits) as checked:
            await scenario(checked)
        assert workers() == []

    return lambda scenario: asyncio.run(run(scenario))


def test_a_small_valid_call_needs_no_process():
    part = {"type": "object", "properties": {"at": {"pattern": "^[0-9]{2}:[0-9]{2}$"}}}
    either = {"anyOf": [{"$ref": "#/$defs/part"}, {"type": "null"}]}

    @with_checks({"properties": {"part": either}, "$defs": {"part": part}})
    async def _(checked):
        assert await checked.arguments({"part": {"at": "10:30"}}) == '{"part":{"at":"10:30"}}'
        assert workers() == []


def test_a_missed_deadline_refuses_the_call_and_the_next_one_is_checked():
    @with_checks(check_seconds=0.1)
    async def _(checked):
        with pytest.raises(CallError, match=r"0\.1 s \(SELU_BRIDGE_CHECK_SECONDS\)") as refusal:
            await checked.arguments(COSTLY)

        assert (refusal.value.code, refusal.value.ran) == ("invalid_arguments", "no")
        assert await checked.arguments({"n": "2"}) == '{"n":2}'


def test_a_result_gets_a_warning_if_it_is_wrong_or_too_costly():
    @with_checks(check_seconds=0.1)
    async def _(checked):
        warning = lambda result: checked.checks.result("t", CallRequest(), checked.tool, result)

        assert await warning(Result({"n": 1}, b'{\r\n"n": 1\n}\n')) is None
        assert 'n: got "2"; allowed is an integer' in await warning(Result.of({"n": "2"}))
        assert "was not checked" in await warning(Result.of(COSTLY))


def test_a_setting_that_is_too_costly_refuses_the_call(tmp_path):
    capability = load(write_probe(tmp_path, "slow", bridge={"settings": SCHEMA}))

    @with_checks(check_seconds=0.1)
    async def _(checked):
        settings = lambda given: checked.checks.settings("t", CallRequest(config=given), capability)

        assert await settings({"n": "3", "other": "x"}) == {"n": "3"}
        with pytest.raises(CallError, match=r"administrator.*Checking the settings takes over"):
            await settings(COSTLY)


def test_one_user_gets_one_worker_and_one_tenant_not_all():
    @with_checks(check_seconds=600)
    async def _(checked):
        start = lambda **who: asyncio.create_task(checked.arguments(COSTLY, **who))
        costly = [start(user="greedy", session=f"login-{n}") for n in range(6)]
        await until(workers)
        assert await checked.arguments({"n": "1"}, user="other") == '{"n":1}'

        costly += [start(user=str(n)) for n in range(6)]
        await until(lambda: len(workers()) >= schema_checks.WORKERS_PER_TENANT)
        assert await checked.arguments({"n": "1"}, tenant="other") == '{"n":1}'

        assert not any(task.done() for task in costly)
        for task in costly:
            task.cancel()
        await asyncio.wait(costly)
        assert await checked.arguments({"n": "1"}, user="greedy") == '{"n":1}'


def test_users_take_turns(monkeypatch):
    monkeypatch.setattr(schema_checks, "WORKERS", 1)

    @with_checks()
    async def _(checked):
        order = []

        async def call(user):
            await checked.arguments({"n": "1"}, user=user)
            order.append(user)

        await asyncio.gather(*map(call, "aaabbc"))
        assert "".join(order) == "abcaba"


def test_a_check_that_waits_too_long_is_refused_as_overloaded(monkeypatch):
    monkeypatch.setattr(schema_checks, "WAIT_SECONDS", 0.05)

    @with_checks(check_seconds=600)
    async def _(checked):
        costly = asyncio.create_task(checked.arguments(COSTLY))
        await until(workers)
        with pytest.raises(CallError) as refusal:
            await checked.arguments({"n": "1"})
        costly.cancel()

        assert (refusal.value.code, refusal.value.ran) == ("overloaded", "no")


def test_a_worker_has_no_secret_and_bounded_memory_and_ends_when_idle(monkeypatch):
    monkeypatch.setenv("SELU_BRIDGE_TOKEN", "s3cret")

    @with_checks()
    async def _(checked):
        await checked.arguments({})
        [worker] = workers()
        facts = lambda name: Path(f"/proc/{worker}/{name}").read_text()

        assert "s3cret" not in facts("environ")
        assert f"Max address space {384 * 2**20}" in " ".join(facts("limits").split())
        monkeypatch.setattr(schema_checks, "IDLE_SECONDS", 0)
        await checked.arguments({})
        await until(lambda: not Path(f"/proc/{worker}").exists())


def test_a_worker_that_was_killed_while_idle_is_replaced():
    @with_checks()
    async def _(checked):
        await checked.arguments({})
        [worker] = workers()
        os.kill(worker, signal.SIGKILL)
        await asyncio.to_thread(os.waitid, os.P_PID, worker, os.WEXITED | os.WNOWAIT)

        assert await checked.arguments({"n": "1"}) == '{"n":1}'


def test_a_worker_that_cannot_start_refuses_the_call(monkeypatch):
    @with_checks()
    async def _(checked):
        monkeypatch.setattr(sys, "executable", "/bin/false")
        with pytest.raises(CallError, match="status 1 as it started") as refusal:
            await checked.arguments({})

        assert (refusal.value.code, refusal.value.ran) == ("internal_error", "no")

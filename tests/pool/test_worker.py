"""What a tool client's answers and errors mean for the caller and for the container."""

import json

import pytest

from selu_bridge.calls.request import SyncRequest
from selu_bridge.protocols import base as protocol
from support.capabilities import HOOKS
from support.fakes import fake_sidecar, until

pytestmark = pytest.mark.anyio

WITH_HOOKS = {"class": "environment", "bridge": HOOKS}


@pytest.mark.parametrize(
    ("failure", "code", "ran", "next_container"),
    [
        (protocol.RequestFailedError("Refused.", "yes"), "tool_error", "yes", 0),
        (protocol.RequestFailedError("Garbled.", "maybe"), "tool_error", "maybe", 0),
        (protocol.ResultTooLargeError(), "too_large", "yes", 0),
        (protocol.TimedOutError(), "timeout", "maybe", 1),
    ],
)
async def test_a_clients_error_says_whether_the_tool_ran(
    tmp_path, failure, code, ran, next_container
):
    async with fake_sidecar(tmp_path) as app:
        app.runtime.failures.append(failure)
        error = await app.error()

        assert (error["code"], error["ran"], app.runtime.invocations) == (code, ran, 1)
        assert await app.container_of() == next_container


async def test_a_death_in_mid_call_is_explained_and_the_call_is_not_sent_again(tmp_path):
    async with fake_sidecar(tmp_path) as app:
        held = await app.hold()
        app.runtime.started[0].exit = "ran out of memory at 128 MB"
        error = (await held)["error"]

        assert (error["code"], error["ran"]) == ("container_failed", "maybe")
        assert "ran out of memory at 128 MB in mid-call" in error["message"]
        assert app.runtime.invocations == 1


async def test_hooks_run_once_around_a_containers_calls(tmp_path):
    async with fake_sidecar(tmp_path, WITH_HOOKS) as app:
        await app.call("write")
        await app.call("read")

    assert app.runtime.started[0].tools_called == ["on_start", "write", "read", "on_stop"]


async def test_after_a_failed_start_hook_the_tool_does_not_run(tmp_path):
    async with fake_sidecar(tmp_path, WITH_HOOKS) as app:
        app.runtime.failures.append(protocol.RequestFailedError("No licence.", "yes"))
        error = await app.error()
        await until(lambda: app.runtime.running == [])

    assert (error["ran"], app.runtime.started[0].tools_called) == ("no", ["on_start"])
    assert "No licence." in error["message"]


async def test_a_credential_is_masked_in_a_result_and_in_an_error(tmp_path):
    key = {"config": {"KEY": "s3cret-value"}}
    async with fake_sidecar(tmp_path, {"credentials": [{"name": "KEY", "scope": "user"}]}) as app:
        app.runtime.reply = protocol.Reply(b'"is s3cret-value"')
        assert (await app.call(**key))["result"] == "is [hidden]"
        app.runtime.reply = protocol.Reply(b"", "Bad key s3cret-value.")
        assert (await app.error(**key))["message"] == "Bad key [hidden]."


async def test_files_go_in_and_come_out_through_the_client(tmp_path):
    async def content():
        yield b"hello"

    async with fake_sidecar(tmp_path) as app:
        files = app.files.of("default", "default", "ann")
        sent = (await files.put("a.txt", "text/plain", content())).to_json()
        app.runtime.reply = protocol.Reply(b'{"artifact": {"capability_artifact_id": "0"}}')
        attachments = [{"artifact_id": sent["artifact_id"]}]
        answer = await app.call(arguments={"attachments": attachments}, user="ann")
        made = await files.get(answer["result"]["artifact"]["artifact_id"])

    [received] = json.loads(app.runtime.started[0].invocations[0].arguments)["attachments"]
    assert (received["filename"], received["capability_artifact_id"]) == ("a.txt", "0")
    assert made.path.read_bytes() == b"HELLO"


async def test_dynamic_tools_are_listed_by_a_container_that_serves_no_call(tmp_path):
    async with fake_sidecar(tmp_path, {"tool_source": "dynamic", "tools": []}) as app:
        assert await app.discovery.refresh("default", SyncRequest()) == []
        await until(lambda: app.runtime.running == [])

        assert await app.container_of(tool="read") == 1
        assert app.runtime.started[0].invocations == []

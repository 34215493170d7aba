"""Call ids and jobs, across restarts."""

import asyncio
import json
import sqlite3

import pytest

from selu_bridge.calls.journal import Journal
from selu_bridge.calls.journal_sqlite import SqliteStore
from selu_bridge.core.shares import Person
from support import at_once, eventually
from support.capabilities import SHARED, write_probe

TOOLS = [
    {"name": "count", "description": "Counts.", "input_schema": {}},
    {
        "name": "echo",
        "description": "Echoes.",
        "input_schema": {"maxProperties": 1},
        "bridge": {"background": True},
    },
]


@pytest.fixture
def api(start_sidecar, tmp_path):
    folder = write_probe(tmp_path, "probe", tools=TOOLS, sharing=SHARED)
    return start_sidecar("process", folder, SELU_BRIDGE_MAX_WAITING=2)


def status(api, call_id):
    return api.http.get(f"/v1/calls/{call_id}")


def test_background_answers_at_once_and_never_reaches_the_tool(api):
    job = api.invoke("probe/echo", {"a": 1, "background": True}).json()["pending"]
    eventually(lambda: status(api, job["id"]).status_code != 202)

    assert status(api, job["id"]).json()["result"] == {"a": 1}
    assert api.result("probe/echo", {"a": 1, "background": False}) == {"a": 1}
    assert (
        api.error("probe/echo", {"a": 1, "b": 2, "background": True})["code"] == "invalid_arguments"
    )
    assert "true or false" in api.error("probe/echo", {"background": "yes"})["message"]


def test_after_a_crash_a_job_has_its_result_and_no_write_runs_twice(api):
    api.result("probe/echo", {"private": "words"}, call_id="answered")
    api.invoke("probe/echo", {"a": 1, "background": True}, call_id="job")
    eventually(lambda: status(api, "job").status_code == 200)
    api.invoke("probe/count", {"seconds": 60}, call_id="cut", wait_seconds=1)
    api.crash()
    api.start()

    assert status(api, "job").json()["result"] == {"a": 1}
    again = api.error("probe/echo", {"private": "words"}, call_id="answered")
    assert (again["code"], again["ran"]) == ("result_expired", "yes")
    assert api.error("probe/echo", {"other": "words"}, call_id="job")["code"] == "call_id_reused"
    assert status(api, "job").json()["result"] == {"a": 1}
    again = api.error("probe/count", {"seconds": 60}, call_id="cut")
    assert (again["code"], again["ran"]) == ("interrupted", "maybe")
    assert api.containers() == []
    with sqlite3.connect(api.state.folder / "calls.sqlite3") as archive:
        assert "words" not in json.dumps(
            [body.decode() for (body,) in archive.execute("SELECT body FROM calls")]
        )


@pytest.mark.slow
def test_only_a_few_of_a_sites_callers_wait_for_long(api):
    api.result("probe/count")
    answers = at_once(5, lambda _: api.invoke("probe/count", {"seconds": 6}, wait_seconds=60))

    assert sorted(answer.status_code for answer in answers) == [200, 200, 202, 202, 202]


def test_a_dry_run_checks_and_starts_nothing(api):
    assert api.invoke("probe/echo", {"a": 1}, dry_run=True).status_code == 200
    assert api.error("probe/echo", {"a": 1, "b": 2}, dry_run=True)["code"] == "invalid_arguments"
    assert api.containers() == []


def test_a_stray_cancellation_still_ends_the_call(tmp_path):
    async def work():
        raise asyncio.CancelledError

    async def scenario():
        archive = SqliteStore(tmp_path / "calls.sqlite3")
        calls = Journal(archive, 1)
        calls.begin(("t", "1"), b"same", Person("t", "site", "ann"), work, writes=False)
        outcome = await calls.outcome(("t", "1"), "site", 30)
        await archive.close()
        return outcome

    outcome = asyncio.run(scenario())

    assert (outcome.status, outcome.ran) == (500, "maybe")

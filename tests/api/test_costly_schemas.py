"""Costly checks in a real sidecar, whose watchdog fails the test if the event loop stalls."""

import random
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest

from support.api import running_sidecar
from support.capabilities import write_probe
from support.checks import workers_of

pytestmark = pytest.mark.integration
SLOW = {"type": "string", "pattern": "a[ab]{5000}c"}
SCHEMA = {"properties": {"text": SLOW, "n": {"type": "integer"}}}
TOOL = {"name": "echo", "description": "Echoes.", "input_schema": SCHEMA}
TEXT = "".join(random.Random(1).choices("ab", k=2**20))


def sidecar(tmp_path, seconds):
    tools = [TOOL | {"bridge": {"background": True}}]
    folder = write_probe(tmp_path, "slow", tools=tools, bridge={"settings": SCHEMA})
    return running_sidecar(
        tmp_path / "state", [folder], "process", SELU_BRIDGE_CHECK_SECONDS=seconds
    )


def test_each_kind_of_call_is_refused_at_the_deadline(tmp_path):
    # Short enough that it would not be read in a thread.
    costly = {"text": TEXT[:60_000]}
    with sidecar(tmp_path, 0.1) as api:
        errors = [
            api.error("slow/echo", costly),
            api.error("slow/echo", costly, dry_run=True),
            api.error("slow/echo", costly | {"background": "true"}),
            api.error("slow/echo", config=costly),
        ]

        assert [error["code"] for error in errors] == 3 * ["invalid_arguments"] + [
            "invalid_settings"
        ]
        assert all(e["ran"] == "no" and "CHECK_SECONDS" in e["message"] for e in errors)
        assert api.containers() == []


def state_of(pid):
    """R while it computes, and Z or None once it has ended."""
    try:
        return Path(f"/proc/{pid}/stat").read_text().rpartition(")")[2].split()[0]
    except (FileNotFoundError, ProcessLookupError):
        return None


def wait_until(condition):
    deadline = time.monotonic() + 30
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.02)


def test_others_are_served_during_a_costly_check_which_ends_with_a_killed_sidecar(tmp_path):
    with ThreadPoolExecutor() as threads, sidecar(tmp_path, 600) as api:
        pid = api.daemon.process.pid
        costly = threads.submit(api.invoke, "slow/echo", {"text": TEXT * 3}, user="greedy")
        wait_until(lambda: workers_of(pid))

        assert api.invoke("slow/echo", {"n": "2"}, user="other").status_code == 200
        assert not costly.done()
        workers = workers_of(pid)
        wait_until(lambda: "R" in map(state_of, workers))
        api.crash()

        wait_until(lambda: {state_of(worker) for worker in workers} <= {None, "Z"})

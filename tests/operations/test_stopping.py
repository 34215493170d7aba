"""What happens to running calls when the sidecar gets a signal to stop."""

import signal
from concurrent.futures import ThreadPoolExecutor

import pytest

from support import eventually
from support.capabilities import SHARED, write_probe


@pytest.fixture
def folder(tmp_path):
    return write_probe(tmp_path / "served", "notes", bridge={"storage": True}, sharing=SHARED)


def open_calls(api):
    return sum(
        one["calls"]
        for one in api.http.get("/v1/status").json()["containers"]
        if one["state"] == "busy"
    )


@pytest.mark.slow
def test_a_stop_lets_calls_and_jobs_finish(start_sidecar, runtime, folder):
    api = start_sidecar(runtime, folder, SELU_BRIDGE_STOP_SECONDS=25)
    with ThreadPoolExecutor() as pool:
        waiting = pool.submit(api.result, "notes/count", {"seconds": 2})
        eventually(lambda: open_calls(api) or waiting.done())
        assert (
            api.invoke("notes/count", {"seconds": 4}, call_id="job", wait_seconds=0).status_code
            == 202
        )
        api.stop()

    assert (api.daemon.process.returncode, "count" in waiting.result()) == (0, True)
    api.start()
    assert "count" in api.http.get("/v1/calls/job").json()["result"]


@pytest.mark.slow
def test_a_second_signal_cuts_them_short_and_their_callers_are_told(start_sidecar, folder):
    api = start_sidecar("process", folder, SELU_BRIDGE_STOP_SECONDS=600)
    with ThreadPoolExecutor() as pool:
        waiting = pool.submit(api.error, "notes/misbehave", {"how": "hang"})
        eventually(lambda: open_calls(api))
        api.daemon.process.send_signal(signal.SIGTERM)
        eventually(lambda: "Stopping" in api.log.read_text())
        api.daemon.process.send_signal(signal.SIGTERM)

    assert (api.daemon.process.wait(60), waiting.result()["ran"]) == (0, "maybe")

"""A sidecar that hangs holds only a few of PHP's workers."""

import signal
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager

import pytest

from support import eventually
from support.capabilities import write_probe
from support.network.servers import http_server


@pytest.fixture
def api(site, start_sidecar, tmp_path):
    api = start_sidecar("process", write_probe(tmp_path, "probe"))
    site.reset(api)
    site.release("probe/count")
    site.result("customer", "probe__count")
    with site.plugin("define( 'DEFAULT_WAITING_WORKERS', true );"):
        yield api


@contextmanager
def hung(api):
    api.daemon.process.send_signal(signal.SIGSTOP)
    try:
        yield
    finally:
        api.daemon.process.send_signal(signal.SIGCONT)


def test_three_of_a_dozen_calls_wait_and_the_rest_are_refused_while_pages_are_served(site, api):
    with ThreadPoolExecutor(12) as threads, hung(api):
        calls = [threads.submit(site.call, "customer", "probe__count") for _ in range(12)]
        eventually(lambda: sum(call.done() for call in calls) == 9)
        assert site.get("/").is_success
        # Not only calls: the health check is answered as well.
        assert "stopped answering" in site.admin("GET", "/health")[0]["advice"]
        refused = [call.result() for call in calls if call.done()]

    assert len(refused) == 9
    assert {
        (r.status_code, r.json()["data"]["ran"], r.headers["Retry-After"]) for r in refused
    } == {(502, "no", "5")}
    assert sum(call.result().is_success for call in calls) == 3
    assert site.result("customer", "probe__count")["count"] == 5


def test_after_one_time_out_no_call_is_sent_until_the_sidecar_answers_again(site, api):
    with site.plugin("define( 'SELU_BRIDGE_WAIT_SECONDS', 1 );"), hung(api):
        errors = [site.error("customer", "probe__count") for _ in range(2)]

    assert [error["data"]["ran"] for error in errors] == ["maybe", "no"]
    assert "it has stopped answering" in errors[1]["message"]
    eventually(lambda: site.calls()[1]["state"] == "done")
    assert site.result("customer", "probe__count")["count"] == 3


def test_a_silence_ends_although_the_sidecar_is_slow_to_answer(site):
    note = "SeluBridge\\Sidecar\\Silence::note( SeluBridge\\Sidecar\\Connection::current() );"
    site.release("probe/count")
    with http_server(lambda _: time.sleep(0.6) or (200, {}, b'{"result":1}')) as url:
        site.point_at(url)
        site.php(note)

        assert site.result("customer", "probe__count") == 1

"""How containers are started, reused and stopped, on each runtime."""

import datetime as dt
import os
import re
import signal
from concurrent.futures import ThreadPoolExecutor

import pytest

from selu_bridge.local.daemon import accepts
from selu_bridge.runtimes.docker import engine
from selu_bridge.state.tenants import Tenants
from support import at_once, eventually
from support.api import running_sidecar
from support.capabilities import SHARED, write_probe
from support.cluster import kill_container
from support.on_cluster import CAPABILITY_NAMESPACE


@pytest.fixture(scope="module")
def api(runtime, tmp_path_factory):
    folder = tmp_path_factory.mktemp("capabilities")
    write_probe(folder, "probe")
    for name in ("shared", "crowded"):
        write_probe(folder, name, sharing=SHARED)
    write_probe(folder, "narrow", sharing=SHARED | {"max_concurrent": 2})
    write_probe(folder, "brief", sharing=SHARED | {"idle_timeout_seconds": 0.5})
    write_probe(folder, "hasty", sharing=SHARED, bridge={"timeout_seconds": 2, "storage": True})
    with running_sidecar(tmp_path_factory.mktemp("state"), [folder], runtime) as sidecar:
        yield sidecar


def is_alive(api, about):
    if api.runtime == "docker":
        return any(container["Id"].startswith(about["host"]) for container in api.containers())
    if api.runtime == "kubernetes":
        # A successor has the same name.
        born = lambda pod: dt.datetime.fromisoformat(
            pod["metadata"]["creationTimestamp"]
        ).timestamp()
        named = [pod for pod in api.containers() if pod["metadata"]["name"] == about["host"]]
        return any(born(pod) <= about["started"] for pod in named)
    try:
        os.kill(about["pid"], 0)
    except ProcessLookupError:
        return False
    return True


def instance(api, capability, **body):
    return api.result(f"{capability}/about", **body)["instance"]


def test_a_container_serves_one_user_and_is_reused(api):
    first = instance(api, "probe", session="a")

    assert instance(api, "probe", session="a") == first
    assert instance(api, "probe", session="b") != first
    assert instance(api, "probe", session="a", site="other") != first


def test_a_shared_container_serves_one_site(api):
    first = instance(api, "shared", session="a")

    assert instance(api, "shared", session="b") == first
    assert instance(api, "shared", session="a", site="other") != first


def test_100_simultaneous_first_calls_start_one_container(api):
    results = at_once(100, lambda n: api.result("crowded/count", session=f"user-{n}"))

    assert sorted(result["count"] for result in results) == list(range(1, 101))
    assert len({result["instance"] for result in results}) == len(api.containers("crowded")) == 1


def test_no_more_calls_run_at_once_than_the_manifest_allows(api):
    results = at_once(8, lambda _: api.result("narrow/count", {"seconds": 0.3}))

    assert max(result["at_once"] for result in results) == 2


def test_a_users_own_container_takes_four_calls_at_once(api):
    results = at_once(8, lambda _: api.result("probe/count", {"seconds": 1}, session="eager"))

    assert 1 < max(result["at_once"] for result in results) <= 4


@pytest.mark.slow
def test_an_idle_container_stops_but_a_busy_one_does_not(api):
    about = api.result("brief/about")
    eventually(lambda: not is_alive(api, about))

    assert api.result("brief/count", {"seconds": 1.5})["instance"] != about["instance"]


def test_a_container_that_died_while_idle_is_replaced_at_the_next_call(api):
    about = api.result("probe/about", session="killed")
    if api.runtime == "docker":
        with engine.connect() as docker:
            docker.kill(about["host"])
    elif api.runtime == "kubernetes":
        kill_container(CAPABILITY_NAMESPACE[1], about["host"])
        eventually(lambda: "terminated" in str(api.containers("probe")))
    else:
        os.kill(about["pid"], signal.SIGKILL)
        eventually(lambda: not accepts(int(about["environment"]["PORT"])))

    assert instance(api, "probe", session="killed") != about["instance"]


def test_a_death_in_mid_call_is_reported_and_never_replayed(api):
    who = {"site": "dies", "session": "a"}
    report = lambda: api.http.get("/v1/capabilities/probe", params={"site": "dies"}).json()
    error = api.error("probe/misbehave", {"how": "exit"}, **who)

    assert (error["status"], error["code"], error["ran"]) == (502, "container_failed", "maybe")
    assert "exited with status 3" in error["message"]
    assert api.result("probe/count", **who)["count"] == 1
    assert [log["failure"] for log in report()["logs"]] == [None, "exited with status 3"]


@pytest.mark.slow
def test_a_time_out_ends_the_work_and_keeps_the_data(api):
    api.result("hasty/file", {"path": "$SELU_BRIDGE_DATA/note", "text": "kept"})
    about = api.result("hasty/about")
    error = api.error("hasty/misbehave", {"how": "hang"})

    assert (error["status"], error["code"], error["ran"]) == (504, "timeout", "maybe")
    assert api.result("hasty/file", {"path": "$SELU_BRIDGE_DATA/note"}) == {"text": "kept"}
    assert not is_alive(api, about)
    assert "failure" in api.result("hasty/file", {"path": "$SELU_BRIDGE_DATA/note"}, site="other")


@pytest.mark.slow
def test_at_the_cap_the_longest_idle_container_makes_room(start_sidecar, runtime, tmp_path):
    api = start_sidecar(runtime, write_probe(tmp_path, "probe"), SELU_BRIDGE_MAX_CONTAINERS=2)
    a, b, _, c = (api.result("probe/about", session=name) for name in "abac")

    assert [is_alive(api, about) for about in (a, b, c)] == [True, False, True]
    assert len(at_once(5, lambda n: api.result("probe/count", session=f"s{n}"))) == 5


def test_a_full_queue_refuses_its_own_tenant(start_sidecar, tmp_path):
    folder = write_probe(tmp_path, "probe", sharing=SHARED | {"max_concurrent": 1})
    api = start_sidecar("process", folder, SELU_BRIDGE_MAX_QUEUE=1, SELU_BRIDGE_STOP_SECONDS=0.1)
    tenants = Tenants(api.state)
    tenants.add("bakery", may_install=False, site_urls=[], restore=False)
    as_another = {"Authorization": f"Bearer {tenants.token('bakery')}"}
    api.result("probe/about")
    for _ in range(2):
        assert api.invoke("probe/count", {"seconds": 3}, wait_seconds=0.05).status_code == 202
    response = api.invoke("probe/count")

    assert (response.status_code, response.headers["Retry-After"]) == (503, "2")
    assert "SELU_BRIDGE_MAX_QUEUE" in response.json()["error"]["message"]
    assert api.http.post("/v1/invoke/probe/count", json={}, headers=as_another).is_success


@pytest.mark.parametrize(
    ("code", "seconds", "cause"),
    [
        ("print('no such table'); exit(4)", 30, "exited with status 4 while starting"),
        ("print('no such table'); import time; time.sleep(60)", 3, "not ready within 3 s"),
    ],
)
def test_a_failed_start_names_its_cause(start_sidecar, tmp_path, code, seconds, cause):
    folder = write_probe(tmp_path, "probe", bridge={"command": ["python", "-c", code]})
    api = start_sidecar("process", folder, SELU_BRIDGE_START_SECONDS=seconds)
    error = api.error("probe/about")

    assert (error["code"], error["ran"]) == ("container_failed", "no")
    assert cause in error["message"]
    assert "no such table" in api.log.read_text()


@pytest.mark.slow
def test_stopping_lets_a_call_finish_and_leaves_nothing(start_sidecar, runtime, tmp_path):
    api = start_sidecar(runtime, write_probe(tmp_path, "probe"))
    about = api.result("probe/about")
    with ThreadPoolExecutor() as threads:
        call = threads.submit(api.result, "probe/count", {"seconds": 2}, call_id="last")
        eventually(lambda: api.http.get("/v1/calls/last").status_code != 404)
        api.stop()

    assert call.result()["count"] == 1
    assert api.daemon.process.returncode == 0
    assert not is_alive(api, about)


@pytest.mark.slow
def test_a_call_that_waited_through_an_update_starts_no_old_container(start_sidecar, tmp_path):
    narrow = SHARED | {"max_concurrent": 1}
    api = start_sidecar("process", write_probe(tmp_path, "probe", sharing=narrow))
    about = api.result("probe/about")
    api.invoke("probe/misbehave", {"how": "hang"}, wait_seconds=0.2)
    api.invoke("probe/about", call_id="waits", wait_seconds=0.2)
    write_probe(tmp_path, "probe", sharing=narrow, bridge={"label": "New"})
    api.catalog()
    os.kill(about["pid"], signal.SIGKILL)
    eventually(lambda: api.http.get("/v1/calls/waits").status_code != 202)
    error = api.http.get("/v1/calls/waits").json()["error"]

    assert (error["code"], error["ran"], api.containers()) == ("overloaded", "no", [])


@pytest.mark.slow
def test_after_a_time_out_a_shared_container_drains_and_is_replaced(start_sidecar, tmp_path):
    folder = write_probe(tmp_path, "probe", sharing=SHARED, bridge={"timeout_seconds": 4})
    api = start_sidecar("process", folder)
    old = instance(api, "probe")
    api.invoke("probe/misbehave", {"how": "hang"}, call_id="hangs", wait_seconds=2)
    api.invoke("probe/count", {"seconds": 3}, call_id="outlasts", wait_seconds=0)
    assert api.error("probe/misbehave", {"how": "hang"}, call_id="hangs")["code"] == "timeout"

    assert instance(api, "probe") != old
    assert api.http.get("/v1/calls/outlasts").json()["result"]["instance"] == old


@pytest.mark.slow
@pytest.mark.parametrize("is_at_start", [True, False])
def test_one_that_keeps_failing_is_backed_off_alone(start_sidecar, tmp_path, is_at_start):
    broken = {"command": ["sh", "-c", "exit 3"]} if is_at_start else {}
    write_probe(tmp_path, "broken", bridge=broken)
    write_probe(tmp_path, "sound")
    api = start_sidecar("process", tmp_path)
    crash = lambda **body: api.invoke("broken/misbehave", {"how": "exit"}, **body)
    assert ["Retry-After" in crash().headers for _ in range(3)] == [False] * 3

    refusal = eventually(lambda: "Retry-After" in (answer := crash()).headers and answer)
    error = refusal.json()["error"]
    assert (error["code"], error["ran"]) == ("container_failed", "no")
    assert refusal.headers["Retry-After"] == str(error["retry_after"])
    assert re.search(r"has failed \d times .* status 3.* Try again in \d s\.$", error["message"])
    assert api.result("sound/count")["count"] == 1
    assert "Retry-After" not in crash(site="other").headers
    assert is_at_start or "Retry-After" not in crash(session="another").headers
    eventually(lambda: "Retry-After" not in crash().headers)

    api.http.post("/v1/capabilities/broken/stop")
    assert "Retry-After" not in crash().headers


@pytest.mark.slow
def test_at_the_cap_one_that_is_draining_counts_too(start_sidecar, tmp_path):
    for name in ("old", "probe"):
        write_probe(tmp_path, name)
    api = start_sidecar(
        "process", tmp_path, SELU_BRIDGE_MAX_CONTAINERS=2, SELU_BRIDGE_STOP_SECONDS=0.1
    )
    idle, draining = api.result("probe/about"), api.result("old/about")
    api.invoke("old/misbehave", {"how": "hang"}, wait_seconds=0.2)
    write_probe(tmp_path, "old", bridge={"label": "New"})
    api.catalog()

    assert api.result("probe/count", session="another", wait_seconds=30)["count"] == 1
    assert [is_alive(api, about) for about in (idle, draining)] == [False, True]
    # Nor does its call hold up a stop.
    api.stop()
    assert api.daemon.process.returncode == 0


@pytest.mark.slow
def test_a_restart_that_fails_says_why(start_sidecar, tmp_path):
    folder = write_probe(tmp_path, "probe", sharing=SHARED, bridge={"command": ["sleep", "60"]})
    api = start_sidecar("process", folder, SELU_BRIDGE_START_SECONDS=1.5)
    error = api.http.post("/v1/capabilities/probe/restart").json()["error"]

    assert "was not ready within 1.5 s. Nothing listens" in error["message"]

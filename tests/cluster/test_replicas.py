"""Two replicas from deploy/kubernetes, behind their Service."""

import threading
import time
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager

import pytest

from support import WORKSHOP, at_once, eventually
from support.capabilities import SHARED, future_date, write_probe
from support.cluster import NODE_ADDRESS, kill_container, kubectl
from support.network.servers import http_server
from support.on_cluster import SIDECAR_NAMESPACE, deployed, pods
from support.wordpress import WordPress

SITE_ID = "return SeluBridge\\Sidecar\\SiteIdentity::id();"


@pytest.fixture(scope="module")
def deployment(tmp_path_factory):
    folder = tmp_path_factory.mktemp("capabilities")
    probe = write_probe(folder, "probe", network={"mode": "allowlist", "hosts": [NODE_ADDRESS]})
    brief = write_probe(folder, "brief", sharing=SHARED | {"idle_timeout_seconds": 5})
    with deployed([probe, brief, WORKSHOP], SELU_BRIDGE_PRIVATE_HOST=NODE_ADDRESS) as deployment:
        yield deployment


@pytest.fixture
def replicas(deployment):
    return [deployment.client(url) for url in deployment.settled().values()]


@pytest.fixture(scope="module")
def site(deployment, tmp_path_factory):
    with WordPress(tmp_path_factory.mktemp("site"), print) as site, deployment.allow_on(site):
        site.reset(deployment)
        site.release(
            *(f"bike-workshop/{tool}" for tool in ("book-appointment", "cancel-appointment"))
        )
        site.configure("bike-workshop", "settings", {"max_bookings": 0})
        site.release("bike-workshop/list-appointments", "bike-workshop/free-slots")
        site.result("customer", "bike-workshop__free_slots", {"date": future_date("Tue")})
        yield site


def invoke(client, tool, arguments=None, **body):
    return client.post(f"/v1/invoke/{tool}", json={"arguments": arguments or {}, **body}).json()


def pods_of(site):
    return [p for p in pods() if p["metadata"]["annotations"]["selu-bridge.site"] == site]


@contextmanager
def counting(client, site):
    """Calls one session without a pause, and gives the answers."""
    answers, is_over = [invoke(client, "probe/count", site=site)], threading.Event()

    def call():
        while not is_over.wait(0.02):
            try:
                answers.append(invoke(client, "probe/count", {"seconds": 0.05}, site=site))
            except Exception as error:
                answers.append({"error": repr(error)})

    threads = [threading.Thread(target=call) for _ in range(3)]
    for thread in threads:
        thread.start()
    try:
        yield answers
    finally:
        is_over.set()
        for thread in threads:
            thread.join()


def test_simultaneous_first_calls_to_both_get_one_pod(replicas):
    answers = at_once(20, lambda n: invoke(replicas[n % 2], "probe/count", site="crowd"))

    assert sorted(answer["result"]["count"] for answer in answers) == list(range(1, 21))
    assert len(pods_of("crowd")) == 1
    for replica in replicas:
        assert "crowd" in [one["site"] for one in replica.get("/v1/status").json()["containers"]]


def test_a_call_id_runs_once_whichever_replica_gets_it(replicas):
    answers = at_once(
        6, lambda n: invoke(replicas[n % 2], "probe/count", site="once", call_id="one")
    )
    others = [
        invoke(r, "probe/count", site=f"of-{n}", call_id="one") for n, r in enumerate(replicas)
    ]

    assert {answer["result"]["count"] for answer in answers} == {1}
    assert [answer["error"]["code"] for answer in others] == ["call_id_reused"] * 2


def test_a_job_and_a_file_can_be_had_from_either(replicas):
    caller = {"site": "jobs", "user": "default"}
    stored = replicas[0].post("/v1/files", params=caller, content=b"quiet").json()["artifact_id"]
    shout = {"attachments": [{"artifact_id": stored}]}
    assert "pending" in invoke(
        replicas[1], "probe/shout", shout, call_id="job", wait_seconds=0, **caller
    )

    for replica in replicas:
        eventually(lambda replica=replica: replica.get("/v1/calls/job").status_code != 202)
        made = replica.get("/v1/calls/job").json()["result"]["artifact"]["artifact_id"]
        assert replica.get(f"/v1/files/{made}", params=caller).content == b"QUIET"


def test_a_backup_passes_through_either(site, replicas):
    route = f"/v1/capabilities/bike-workshop/data?site={site.php(SITE_ID)}"
    for source, target in (replicas, replicas[::-1]):
        backup = source.get(route).raise_for_status().content
        assert target.post(route, content=backup).is_success


def test_a_lost_replica_loses_no_session_and_its_calls_end_as_maybe(deployment, replicas):
    site = {"site": "lost"}
    first = invoke(replicas[0], "probe/count", **site)["result"]
    invoke(replicas[0], "probe/count", {"seconds": 0.2}, call_id="ended", wait_seconds=0, **site)
    eventually(lambda: replicas[0].get("/v1/calls/ended").status_code == 200)
    invoke(replicas[0], "brief/count", **site)
    owner = deployment.replica_of("lost")
    [survivor] = [deployment.client(u) for name, u in deployment.settled().items() if name != owner]
    invoke(survivor, "probe/count", {"seconds": 20}, call_id="cut", wait_seconds=0.5, **site)

    kill_container("selu-bridge", owner)

    cut = eventually(lambda: survivor.get("/v1/calls/cut").json().get("error"))
    assert (cut["code"], cut["ran"]) == ("interrupted", "maybe")
    again = invoke(survivor, "probe/count", {"seconds": 20}, call_id="cut", **site)
    assert again["error"] == cut
    assert survivor.get("/v1/calls/ended").json()["result"]["count"] == 2
    after = invoke(survivor, "probe/count", **site)
    assert (after["result"]["instance"], after["result"]["count"]) == (first["instance"], 4)
    assert "notice" not in after["meta"]
    # Until the cluster has noticed the loss, it sends some connections to the lost one.
    eventually(lambda: "Error" in kubectl("get", "pod", owner, "--output=yaml", *SIDECAR_NAMESPACE))
    deployment.settled()
    with http_server(lambda _: (200, {}, b"reached"), host=NODE_ADDRESS) as url:
        fetched = invoke(survivor, "probe/fetch", {"url": url}, **site)
    assert fetched.get("result") == "reached", fetched
    assert fetched["meta"]["hosts"]["contacted"] == [url.removeprefix("http://")]
    # Nobody calls the other capability again.
    eventually(lambda: len(pods_of("lost")) == 1, seconds=120)


def test_a_rolling_update_fails_no_call_and_ends_no_session(deployment):
    client, before = deployment.client(), deployment.settled()
    is_updated, states = threading.Event(), Counter()
    slow = lambda _: is_updated.wait(180) and (200, {}, b"at last")
    with counting(client, "rolling") as answers, http_server(slow, host=NODE_ADDRESS) as url:
        job = {"site": "rolling", "call_id": "long", "wait_seconds": 0.5}
        assert "pending" in invoke(client, "probe/fetch", {"url": url, "seconds": 110}, **job)
        kubectl("rollout", "restart", "deployment/sidecar", *SIDECAR_NAMESPACE)
        kubectl("rollout", "status", "deployment/sidecar", "--timeout=100s", *SIDECAR_NAMESPACE)
        # Past the time for which a replica lingers in any case.
        time.sleep(8)
        ask = lambda: states.update([client.get("/v1/calls/long").status_code])
        ask()
        is_updated.set()
        eventually(lambda: ask() or set(states) != {202})
        assert not set(deployment.settled()) & set(before)

    assert client.get("/v1/calls/long").json()["result"] == "at last"
    assert [answer for answer in answers if "error" in answer] == []
    assert len({answer["result"]["instance"] for answer in answers}) == 1
    assert len({answer["result"]["count"] for answer in answers}) == len(answers)
    assert set(states) == {200, 202}
    print(f"{len(answers)} calls during the update")


def test_bookings_through_wordpress_outlast_a_replica(deployment, site):
    owner = deployment.replica_of(site.php(SITE_ID))
    days = [
        future_date(day, week) for week in range(5) for day in ("Tue", "Wed", "Thu", "Fri", "Sat")
    ]
    slots = [{"date": day, "time": f"{hour:02}:00"} for day in days for hour in range(9, 17)]

    def book(number):
        """Tries until the call may have run. Returns that answer."""
        if number == 60:
            kill_container("selu-bridge", owner)
        wish = slots[number] | {"name": f"Call {number}", "service": "repair"}
        ask = lambda: site.call("customer", "bike-workshop__book_appointment", wish).json()
        return eventually(lambda: (got := ask()).get("data", {}).get("ran") != "no" and got, 120)

    with ThreadPoolExecutor(8) as threads:
        answers = list(threads.map(book, range(len(slots))))
    last = site.wait_for_outcome("customer", answers[-1])

    diary = site.result("admin", "bike-workshop__list_appointments")["appointments"]
    names = Counter(booking["name"] for booking in diary)
    assert "result" in last
    assert {answer["result"]["name"] for answer in answers if "result" in answer} <= set(names)
    assert set(names.values()) == {1}
    # A call that had run, although its error said otherwise, would find its own time taken.
    assert [answer for answer in answers if "already taken" in answer.get("message", "")] == []
    print(Counter(answer.get("code", "done") for answer in answers))


def test_site_health_shows_the_probes_result(site):
    [finding] = [one for one in site.admin("GET", "/health") if "cluster" in one["label"]]

    assert finding["status"] == "recommended"
    assert "does not enforce NetworkPolicy" in finding["advice"]

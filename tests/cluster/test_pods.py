"""What is particular to pods. The contract tests of each runtime run on the cluster too."""

import json
import re
import subprocess
from concurrent.futures import ThreadPoolExecutor

import pytest

from selu_bridge.core.ports import free_port
from support import eventually
from support.api import running_sidecar
from support.capabilities import ENVIRONMENT, SHARED, write_probe
from support.cluster import kubectl
from support.on_cluster import CAPABILITY_NAMESPACE, pods

# Loaded into the sidecar. Each HTTP request that it sends adds a byte to the file `requests`.
COUNT_REQUESTS = """
import os, sys
counter = open(os.path.join(os.path.dirname(__file__), "requests"), "ab", buffering=0)
sys.addaudithook(lambda event, _: event == "http.client.send" and counter.write(b"."))
"""


@pytest.fixture(scope="module")
def hook(tmp_path_factory):
    folder = tmp_path_factory.mktemp("hook")
    (folder / "sitecustomize.py").write_text(COUNT_REQUESTS)
    return folder


@pytest.fixture(scope="module")
def api(tmp_path_factory, hook):
    folder = tmp_path_factory.mktemp("capabilities")
    write_probe(folder, "probe")
    write_probe(folder, "notes", sharing=SHARED, bridge={"storage": True})
    write_probe(folder, "desk", cache={"enabled": True}, **ENVIRONMENT)
    write_probe(folder, "absent", image="registry.test/absent:1")
    write_probe(folder, "huge", resources={"max_memory_mb": 4_000_000})
    limits = {"SELU_BRIDGE_MAX_MEMORY_MB": 4_000_000, "SELU_BRIDGE_START_SECONDS": 15}
    state = tmp_path_factory.mktemp("state")
    with running_sidecar(state, [folder], "kubernetes", PYTHONPATH=hook, **limits) as sidecar:
        yield sidecar


def test_a_pod_has_no_privileges_and_no_token_but_its_manifests_limits(api):
    read = lambda path, **more: api.result("probe/file", {"path": path, **more})
    status = dict(re.findall(r"(\w+):\s+(\S+)", read("/proc/self/status")["text"]))
    [pod] = api.containers("probe")

    assert [status[key] for key in ("Uid", "NoNewPrivs", "Seccomp")] == ["1000", "1", "2"]
    assert int(status["CapBnd"], 16) == 0
    assert "Read-only" in read("/app/x", text="x")["failure"]
    assert "failure" in read("/var/run/secrets/kubernetes.io/serviceaccount/token")
    assert pod["spec"]["containers"][0]["resources"]["limits"] == {"memory": "96Mi", "cpu": "500m"}
    assert "enforce=restricted" in kubectl(
        "get", "namespace", CAPABILITY_NAMESPACE[1], "--show-labels"
    )


def test_a_callers_text_is_not_expanded(api):
    about = api.result("probe/about", session="$(HOME) $$", site="a site / ü")

    assert about["environment"]["SELU_SESSION_ID"] == "$(HOME) $$"


def test_a_workspace_is_a_sessions_and_a_cache_its_users(api):
    note = lambda path, session, **text: api.result(
        "desk/file", {"path": f"{path}/note", **text}, user="one", session=session
    )
    for path in ("/workspace", "/cache"):
        note(path, "a", text="kept")

    assert ("failure" in note("/workspace", "b"), note("/cache", "b")) == (True, {"text": "kept"})
    api.http.post("/v1/capabilities/desk/stop")
    assert api.containers("desk") == []
    assert note("/workspace", "a") == {"text": "kept"}


def test_deleted_data_takes_its_claim_along(api):
    claims = lambda: kubectl("get", "persistentvolumeclaims", *CAPABILITY_NAMESPACE).count(
        "-storage-"
    )
    before = claims()
    api.result("notes/file", {"path": "/data/note", "text": "gone"}, site="leaving")
    assert claims() == before + 1

    assert api.http.delete("/v1/capabilities/notes/data?site=leaving").json()["bytes"] == 0
    assert claims() == before


def test_a_warm_call_asks_nothing_of_the_cluster(api, hook):
    requests = lambda: (hook / "requests").stat().st_size
    api.result("notes/count")
    assert requests() > 0

    def asks_nothing():
        before = requests()
        for _ in range(15):
            api.result("notes/count", {"seconds": 0.1})
        return requests() == before

    # The search for orphaned pods runs once a minute, and may coincide with one try.
    assert asks_nothing() or asks_nothing()


@pytest.mark.parametrize(
    ("call", "ran", "words"),
    [
        ("absent/about", "no", "cannot pull an image of absent"),
        ("huge/about", "no", "No node of the cluster can take it: .*Insufficient memory"),
        ("probe/misbehave", "maybe", "probe ran out of memory at 96 MB in mid-call"),
    ],
)
def test_a_failure_is_told_in_plain_words(api, call, ran, words):
    error = api.error(call, {"how": "memory"}, session="fails")

    assert (error["code"], error["ran"]) == ("container_failed", ran)
    assert re.search(words, error["message"])


def test_a_quota_is_named(api):
    kubectl("create", "quota", "none", "--hard=pods=0", *CAPABILITY_NAMESPACE)
    try:
        eventually(
            lambda: "used" in kubectl("get", "quota/none", "--output=json", *CAPABILITY_NAMESPACE)
        )
        error = api.error("probe/about", session="over")
    finally:
        kubectl("delete", "quota/none", *CAPABILITY_NAMESPACE)

    assert error["ran"] == "no"
    assert error["message"].startswith("The cluster's quota is used up: none, requested: pods=1")


def test_an_eviction_is_named(api):
    name = api.result("probe/about", session="evicted")["host"]
    with ThreadPoolExecutor() as threads:
        call = threads.submit(api.error, "probe/misbehave", {"how": "hang"}, session="evicted")
        eventually(lambda: "busy" in api.http.get("/v1/status").text)
        eviction = {"apiVersion": "policy/v1", "kind": "Eviction", "metadata": {"name": name}}
        route = f"/api/v1/namespaces/{CAPABILITY_NAMESPACE[1]}/pods/{name}/eviction"
        kubectl("create", "--raw", route, "--filename=-", given=json.dumps(eviction))

    assert call.result()["ran"] == "maybe"
    assert "probe was evicted by the cluster" in call.result()["message"]


def test_a_cluster_that_enforces_no_policy_runs_nothing_unless_accepted(
    api, start_sidecar, cli, tmp_path
):
    doctor = lambda one: cli("doctor", "--runtime=kubernetes", "--state", one.state.folder)
    unasked = {"SELU_BRIDGE_KUBERNETES_ACCEPT_OPEN_NETWORK": ""}
    refusing = start_sidecar("kubernetes", write_probe(tmp_path, "probe"), **unasked)
    error = refusing.error("probe/about")

    assert (error["ran"], refusing.containers()) == ("no", [])
    assert "reached more than the proxy and another pod reached a confined one" in error["message"]
    for sidecar, status in ((refusing, 1), (api, 0)):
        assert (done := doctor(sidecar)).returncode == status
        assert "does not enforce NetworkPolicy" in done.stdout


def test_the_probe_passes_where_confined_pods_are_confined(start_sidecar, cli, tmp_path):
    """Firewall rules in the cluster's own namespace stand in for a network plugin."""
    port, rules = free_port(), []
    firewall = lambda *rule: subprocess.run(["iptables", "--wait", *rule, "-j", "DROP"], check=True)
    variables = {
        "SELU_BRIDGE_KUBERNETES_ACCEPT_OPEN_NETWORK": "",
        "SELU_BRIDGE_KUBERNETES_PROXY_PORT": port,
    }
    folder = write_probe(tmp_path, "probe")
    inside = lambda: [p["status"].get("podIP") for p in pods() if "inside" in p["metadata"]["name"]]
    try:
        with ThreadPoolExecutor() as threads:
            starting = threads.submit(start_sidecar, "kubernetes", folder, **variables)
            address = eventually(lambda: next(iter(inside()), None))
            for rule in (
                ["FORWARD", "-s", address],
                ["FORWARD", "-d", address],
                ["INPUT", "-s", address, "-p", "tcp", "--syn", "!", "--dport", str(port)],
            ):
                firewall("-I", *rule)
                rules.append(rule)
    finally:
        for rule in rules:
            firewall("-D", *rule)
    api = starting.result()

    assert api.result("probe/count")["count"] == 1
    doctor = cli("doctor", "--runtime=kubernetes", "--state", api.state.folder)
    assert (doctor.returncode, "enforced NetworkPolicy" in doctor.stdout) == (0, True)

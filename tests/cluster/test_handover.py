"""What passes from one replica to another, with each as a process on the cluster's node."""

from concurrent.futures import ThreadPoolExecutor

import pytest

from selu_bridge.state.serving import ListenInfo
from support import eventually
from support.api import running_sidecar
from support.capabilities import ENVIRONMENT, HOOKS, write_probe


def replicas_of(state, folder, **variables):
    """Returns a function that starts one more replica on this state folder."""
    return lambda: running_sidecar(state, [folder], "kubernetes", **variables)


def test_a_pod_is_taken_over_with_its_hooks_unless_its_manifest_changed(start_sidecar, tmp_path):
    api = start_sidecar("kubernetes", write_probe(tmp_path, "desk", **ENVIRONMENT, bridge=HOOKS))
    hooks = lambda: api.result("desk/file", {"path": "/workspace/hooks"})["text"]
    first = api.result("desk/about")["instance"]

    api.crash()
    api.start()
    assert (api.result("desk/about")["instance"], hooks()) == (first, "start ")
    api.http.post("/v1/capabilities/desk/stop").raise_for_status()
    assert hooks() == "start stop start "

    api.crash()
    write_probe(tmp_path, "desk", **ENVIRONMENT, bridge=HOOKS, resources={"max_memory_mb": 112})
    api.start()
    assert hooks() == "start stop start start "
    [pod] = api.containers("desk")
    assert pod["spec"]["containers"][0]["resources"]["limits"]["memory"] == "112Mi"


@pytest.fixture(scope="module")
def over_tls(tmp_path_factory):
    """A client of each of two replicas."""
    state, folder = tmp_path_factory.mktemp("state"), tmp_path_factory.mktemp("capabilities")
    write_probe(folder, "notes", sharing={"mode": "shared"}, bridge={"storage": True})
    replica = replicas_of(state, folder, SELU_BRIDGE_TLS="true")
    # The state folder has the address of the replica that started last.
    client = lambda api: ListenInfo.of(api.state).client(api.token, timeout=120)
    with replica() as one, client(one) as first, replica() as other, client(other) as second:
        yield first, second


def test_calls_and_backups_are_passed_on_over_tls_with_their_text_whole(over_tls):
    owner, other = over_tls
    query, data = {"site": "a site/ü?&#%41"}, "/v1/capabilities/notes/data"

    def note(replica, **text):
        call = {"arguments": {"path": "/data/note", **text}, **query}
        return replica.post("/v1/invoke/notes/file", json=call).json()["result"]["text"]

    note(owner, text="first")
    backup = other.get(data, params=query).raise_for_status().content
    assert note(other, text="second") == "second"
    assert other.post(data, params=query, content=backup).json()["site"] == query["site"]

    assert (other.base_url.scheme, note(other)) == ("https", "first")
    assert (
        other.get("/v1/status", params=query, headers={"Selu-Bridge-Forwarded": "1"}).status_code
        == 421
    )


def test_a_refusal_comes_back_as_the_sites_replica_gave_it(over_tls):
    for route, options in [
        ("/v1/invoke/notes/no%20such%3Ftool", {"json": {}}),
        ("/v1/invoke/notes/echo", {"content": b"{"}),
        ("/v1/capabilities/notes/data", {"content": b"no backup" * 500_000}),
    ]:
        own, passed_on = (replica.post(route, **options) for replica in over_tls)

        assert 400 <= own.status_code == passed_on.status_code < 500
        assert own.json()["error"] == passed_on.json()["error"]


def test_a_sole_replica_that_stops_hands_over_to_a_newcomer(tmp_path):
    folder = write_probe(tmp_path, "notes", sharing={"mode": "shared", "max_concurrent": 2})
    replica = replicas_of(tmp_path / "state", folder, SELU_BRIDGE_STOP_SECONDS=300)
    with replica() as old:
        first = old.result("notes/count")
        old.invoke("notes/misbehave", {"how": "hang"}, call_id="job", wait_seconds=0.5)
        old.daemon.process.terminate()
        with replica() as new:
            assert new.result("notes/count") == first | {"count": 2}
            assert new.http.get("/v1/calls/job").status_code == 202
            old.crash()


def test_a_replica_that_stops_keeps_a_site_until_its_restore_has_ended(tmp_path):
    folder = write_probe(tmp_path, "notes", sharing={"mode": "shared"}, bridge={"storage": True})
    replica = replicas_of(tmp_path / "state", folder, SELU_BRIDGE_STOP_SECONDS=300)
    note = lambda api, **text: api.result("notes/file", {"path": "/data/note", **text})["text"]
    with replica() as old, replica() as new, ThreadPoolExecutor() as threads:
        note(old, text="first")
        backup = old.http.get("/v1/capabilities/notes/data").content
        note(old, text="second")
        restoring = threads.submit(old.http.post, "/v1/capabilities/notes/data", content=backup)
        eventually(lambda: list(old.state.folder.glob("before-restore-*")))
        old.daemon.process.terminate()

        assert note(new) == "first"
        assert restoring.result().is_success

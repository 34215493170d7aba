"""What a container can and cannot do. Every address that is dialled is one of the test's own."""

import contextlib
import shutil
from concurrent.futures import ThreadPoolExecutor

import httpx
import pytest

from selu_bridge.images.builder import Builder
from support import eventually
from support.api import running_sidecar
from support.capabilities import PROBE, QUIRKY, SHARED, build, load, write_probe
from support.network.servers import engine_relay

pytestmark = pytest.mark.docker
HEALTH_REQUEST = "GET /healthz HTTP/1.0\r\n\r\n"


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    return write_probe(tmp_path_factory.mktemp("capabilities"), "probe")


@pytest.fixture(scope="module")
def api(folder, tmp_path_factory):
    with running_sidecar(tmp_path_factory.mktemp("state"), [folder], "docker") as sidecar:
        yield sidecar


def inspect(api, docker, **body):
    return docker.inspect_container(api.result("probe/about", **body)["host"])


def endpoint(container):
    [only] = container["NetworkSettings"]["Networks"].values()
    return only


def gateway(docker, container):
    network = docker.inspect_network(endpoint(container)["NetworkID"])
    return network["IPAM"]["Config"][0]["Gateway"]


def test_the_process_has_no_privileges(api):
    lines = api.result("probe/file", {"path": "/proc/self/status"})["text"].splitlines()
    status = {name: value.split() for name, _, value in (line.partition(":") for line in lines)}

    assert set(status["Uid"] + status["Gid"]) == {"1000"}
    assert int(status["CapEff"][0], 16) == int(status["CapBnd"][0], 16) == 0
    assert (status["NoNewPrivs"], status["Seccomp"]) == (["1"], ["2"])
    assert "init" in api.result("probe/file", {"path": "/proc/1/comm"})["text"]


def test_only_tmp_is_writable(api):
    assert "Read-only" in api.result("probe/file", {"path": "/app/x", "text": "x"})["failure"]
    assert api.result("probe/file", {"path": "/tmp/x", "text": "x"}) == {"text": "x"}


def test_the_manifests_limits_are_set(api, docker):
    settings = inspect(api, docker)["HostConfig"]

    assert settings["Memory"] == settings["MemorySwap"] == 96 * 2**20
    assert settings["CpuQuota"] / settings["CpuPeriod"] == 0.5
    assert settings["LogConfig"]["Config"]["max-size"] == "1m"
    assert not settings["PortBindings"]
    assert 0 < api.result("probe/misbehave", {"how": "threads"}) < 48


def test_running_out_of_memory_is_named(api):
    error = api.error("probe/misbehave", {"how": "memory"}, session="greedy")

    assert "ran out of memory at 96 MB" in error["message"]


def test_a_container_is_alone_on_an_internal_network(api, docker):
    container = inspect(api, docker)
    network = docker.inspect_network(endpoint(container)["NetworkID"])

    assert network["Internal"]
    assert list(network["Containers"]) == [container["Id"]]
    assert container["HostConfig"]["Dns"] == ["127.0.0.1"]


def test_a_container_reaches_no_other(api, docker):
    neighbour = {"host": endpoint(inspect(api, docker, session="b"))["IPAddress"], "port": 50051}

    assert api.result("probe/dial", neighbour, session="b")["connected"]
    assert not api.result("probe/dial", neighbour, session="a")["connected"]


def test_a_container_reaches_nothing_beyond_its_network(api, docker):
    """A server of ours on an ordinary network stands in for the outside."""
    outsider = docker.create_container(build(PROBE))["Id"]
    try:
        docker.start(outsider)
        target = {"host": endpoint(docker.inspect_container(outsider))["IPAddress"], "port": 50051}
        check = f"import socket; socket.create_connection({tuple(target.values())}); print('up')"
        listening = lambda: docker.exec_start(docker.exec_create(outsider, ["python", "-c", check]))
        eventually(lambda: listening() == b"up\n")

        assert not api.result("probe/dial", target)["connected"]
    finally:
        docker.remove_container(outsider, force=True)


def test_a_container_does_not_reach_the_api(api, docker):
    for host in (gateway(docker, inspect(api, docker)), "127.0.0.1"):
        assert not api.result("probe/dial", {"host": host, "port": api.port})["connected"]


def test_an_api_on_every_address_still_refuses_containers(start_sidecar, folder, docker):
    api = start_sidecar("docker", folder, SELU_BRIDGE_HOST="0.0.0.0")
    target = {"host": gateway(docker, inspect(api, docker)), "port": api.port}

    assert " 403 " in api.result("probe/dial", target | {"send": HEALTH_REQUEST})["answer"]


def networks_of(api, docker):
    label = f"selu-bridge.sidecar={api.state.sidecar_id()}"
    return [one["Name"] for one in docker.networks(filters={"label": label})]


def test_a_network_is_kept_ready_and_may_be_pruned(start_sidecar, folder, docker):
    api = start_sidecar("docker", folder, SELU_BRIDGE_MAX_SPARES=0)
    ready = lambda: eventually(lambda: set(networks_of(api, docker)) - set(api.networks())).pop()
    api.result("probe/about", site="first")
    second = ready()

    api.result("probe/about", site="second")
    assert second in api.networks()

    docker.remove_network(ready())
    api.result("probe/about", site="third")
    assert len(api.networks()) == 3
    api.stop()
    assert networks_of(api, docker) == []


def test_a_crash_is_cleaned_up_and_another_sidecar_is_left_alone(
    start_sidecar, folder, api, docker
):
    theirs = api.result("probe/about")["instance"]
    crashing = start_sidecar("docker", folder)
    crashing.result("probe/about")
    crashing.crash()
    assert len(crashing.containers()) == 1 <= len(crashing.networks())

    crashing.start()

    assert crashing.containers() == networks_of(crashing, docker) == []
    assert api.result("probe/about")["instance"] == theirs


@pytest.mark.slow
def test_a_lost_engine_is_named_and_service_and_order_return_with_it(start_sidecar, tmp_path):
    with engine_relay() as relay:
        api = start_sidecar("docker", write_probe(tmp_path, "probe"), DOCKER_HOST=relay.address)
        kept = api.result("probe/about", site="stays")["host"]
        api.result("probe/about", site="leaves")
        relay.cut()
        error = api.error("probe/about")
        assert (error["code"], error["ran"]) == ("container_failed", "no")
        assert "Docker engine does not answer" in error["message"]
        assert api.http.get("/v1/catalog").status_code == 502
        api.http.post("/v1/capabilities/probe/stop?site=leaves")
        assert len(api.containers()) == 2

        relay.is_cut = False
        eventually(lambda: len(api.containers()) == len(api.networks()) == 1)
        assert api.result("probe/about", site="stays")["host"] == kept
        assert api.result("probe/count")["count"] == 1
        api.stop()


@pytest.mark.slow
def test_a_container_that_never_turns_ready_is_removed(start_sidecar, tmp_path):
    folder = write_probe(tmp_path, "wire-h", QUIRKY)
    api = start_sidecar("docker", folder, SELU_BRIDGE_START_SECONDS=3)

    assert "was not ready within 3 s" in api.error("wire-h/request")["message"]
    assert api.containers() == api.networks() == []


def test_a_missing_image_says_how_to_build_it(start_sidecar, tmp_path):
    api = start_sidecar("docker", write_probe(tmp_path, "probe", image="selu-test-absent:1"))

    assert "selu-bridge build" in api.catalog()["problems"][0]["message"]
    assert "selu-bridge build" in api.error("probe/about")["message"]


@pytest.mark.slow
def test_a_rebuilt_image_replaces_the_container_and_keeps_the_data(start_sidecar, tmp_path, docker):
    folder = write_probe(tmp_path, "probe", sharing=SHARED, bridge={"storage": True})
    shutil.copy(PROBE / "main.py", folder)
    recipe = (PROBE / "Dockerfile").read_text()
    (folder / "Dockerfile").write_text(recipe)
    tag = Builder(print).build(load(folder))
    try:
        api = start_sidecar("docker", folder)
        api.result("probe/file", {"path": "/data/note", "text": "kept"})
        old_pin = api.catalog()["capabilities"][0]["tools"][0]["pin"]

        (folder / "Dockerfile").write_text(f"{recipe}ENV RELEASE=2\n")
        Builder(print).build(load(folder))
        old = api.result("probe/about")["host"]
        docker.kill(old)
        assert api.error("probe/echo", pin=old_pin)["code"] == "stale_pin"
        assert all(container["Id"].startswith(old) for container in api.containers())

        assert api.result("probe/about")["environment"]["RELEASE"] == "2"
        assert api.result("probe/file", {"path": "/data/note"}) == {"text": "kept"}
        api.stop()
    finally:
        docker.remove_image(tag)


@pytest.mark.slow
def test_after_an_engines_restart_a_call_gets_a_fresh_container(start_sidecar, tmp_path, docker):
    with engine_relay() as relay:
        api = start_sidecar("docker", write_probe(tmp_path, "probe"), DOCKER_HOST=relay.address)
        status = lambda: api.http.get("/v1/status").json()
        old = api.result("probe/about")
        # All that a sidecar sees of a restart: no answers, and afterwards no running container.
        relay.cut()
        docker.stop(old["host"], timeout=1)
        assert (status()["runtime"]["reachable"], status()["containers"][0]["state"]) == (
            False,
            "unknown",
        )

        relay.is_cut = False
        assert (status()["runtime"]["reachable"], status()["containers"]) == (True, [])
        assert api.result("probe/about")["instance"] != old["instance"]
        api.stop()


@pytest.mark.slow
def test_a_crowd_that_hangs_up_and_a_restart_leave_no_orphan(start_sidecar, tmp_path):
    limits = {"SELU_BRIDGE_MAX_CONTAINERS": 2, "SELU_BRIDGE_MAX_SPARES": 8}
    api = start_sidecar("docker", write_probe(tmp_path, "probe"), **limits)

    def call(number):
        body = {"session": f"user-{number % 3}"}
        with contextlib.suppress(httpx.ReadTimeout):
            return api.http.post(
                "/v1/invoke/probe/count", json=body, timeout=120 if number % 2 else 0.1
            )

    counts = set()
    with ThreadPoolExecutor(30) as threads:
        calls = [threads.submit(call, number) for number in range(30)]
        eventually(lambda: counts.add(len(api.containers())) or all(one.done() for one in calls))
    assert {one.result().status_code for one in calls[1::2]} == {200}
    assert max(counts) == 2

    api.invoke("probe/count", session="starting", wait_seconds=0.2)
    api.crash()
    api.start()
    assert api.containers() == api.networks() == []

"""The proxy, the relay and an image's volumes, in real containers."""

import asyncio
import json
import secrets
import textwrap
from ipaddress import IPv4Network

import pytest

from selu_bridge.runtimes.base import RuntimeFault
from selu_bridge.runtimes.conventions import PROXY_PORT, SIDECAR_LABEL
from selu_bridge.runtimes.docker import helper_containers
from selu_bridge.runtimes.docker.runtime import DockerRuntime
from selu_bridge.runtimes.launch import Launch, Owner
from support import FIXTURES, eventually
from support.capabilities import PROBE, build, load
from support.network.proxy import PUBLIC, policy
from support.network.servers import http_server

pytestmark = pytest.mark.docker
SUBNET = IPv4Network("10.231.0.0/16")
PRELUDE = """
import json, os, socket, urllib.request

def attempt(work):
    try:
        return work()
    except OSError as error:
        return getattr(error, "code", type(error).__name__)

def greeting(host, port):
    return attempt(lambda: socket.create_connection((host, port), 30).recv(99).decode())

def addresses(host):
    return attempt(lambda: sorted({found[4][0] for found in socket.getaddrinfo(host, 80)}))

def get(url):
    return attempt(lambda: urllib.request.urlopen(url, timeout=30).read().decode())
"""


class Containers:
    """A Docker runtime that starts containers without a sidecar, and removes them at the end."""

    def __init__(self, run):
        self.id = f"test-{secrets.token_hex(6)}"
        self.runtime = DockerRuntime(self.id, SUBNET)
        self._run, self._started = run, []

    def start(self, rules, folder=PROBE):
        build(folder)
        owner = Owner("tenant", "site", secrets.token_hex(4))
        image_id = self._run(self.runtime.image_id(load(folder)))
        launch = Launch(load(folder), owner, image_id, rules)
        self._started.append(self._run(self.runtime.start(launch)))
        return self._started[-1]

    def close(self):
        for instance in self._started:
            self._run(instance.gateway.close())
        self._run(self.runtime.close())


@pytest.fixture
def containers(run):
    containers = Containers(run)
    yield containers
    containers.close()


@pytest.fixture(scope="module")
def shared(run):
    containers = Containers(run)
    yield containers.start(policy())
    containers.close()


@pytest.fixture
def inside(docker):
    def evaluate(instance, expression, setup=""):
        code = f"{PRELUDE}\n{textwrap.dedent(setup)}\nprint(json.dumps(({expression})))"
        output = docker.exec_start(docker.exec_create(instance.name, ["python", "-c", code]))
        assert b"Traceback" not in output, output.decode()
        return json.loads(output)

    return evaluate


def names(docker, containers):
    found = docker.containers(all=True, filters={"label": f"{SIDECAR_LABEL}={containers.id}"})
    return sorted(container["Names"][0].lstrip("/") for container in found)


def test_a_granted_site_on_the_hosts_loopback_is_reached(run, shared, inside):
    with http_server(lambda _: (200, {}, b"hello")) as url, shared.gateway.watch() as traffic:
        site = url.removeprefix("http://")
        run(shared.apply(policy(site, private=site)))

        assert inside(shared, f"get({url!r}), get('http://other.test/')") == ["hello", 403]
    assert (traffic.contacted, traffic.refused) == ([site], ["other.test:80"])


def test_a_plain_socket_reaches_a_listed_server_that_speaks_first(run, shared, inside, serve):
    port = serve().port
    run(shared.apply(policy(f"*.shop.test:{port}", private="*.shop.test")))
    talk = f"""
        link = socket.create_connection(("EU.mail.shop.test", {port}), 30)
        first = link.recv(99)
        link.sendall(b"QUIT ")
        link.shutdown(socket.SHUT_WR)
    """
    with shared.gateway.watch() as traffic:
        said = inside(shared, "(first + link.makefile('rb').read()).decode()", talk)

    assert said == "220 ready\r\nQUIT 221 bye\r\n"
    assert (traffic.contacted, traffic.refused) == ([f"eu.mail.shop.test:{port}"], [])


def test_the_relay_gives_nothing_that_the_proxy_would_refuse(run, shared, inside, serve, resolver):
    mock = serve()
    run(shared.apply(policy(f"*.shop.test mock.test:{mock.port}", denied="ads.shop.test")))
    attempts = f"""[
        addresses("shop.test"), addresses("ads.shop.test"),
        greeting("mock.test", 993), greeting("mock.test", {mock.port}),
    ]"""
    with shared.gateway.watch() as traffic:
        assert inside(shared, attempts) == ["gaierror", "gaierror", "", ""]

    assert traffic.refused == ["shop.test", "ads.shop.test", "mock.test:993", *traffic.private]
    assert traffic.private == [f"mock.test:{mock.port}"]
    assert (resolver.asked, mock.visitors) == (["mock.test"], [])


def test_in_mode_any_a_name_gets_its_public_addresses_and_no_others(run, shared, inside, resolver):
    public = ["2606:2800:21f:cb07::1", PUBLIC]
    resolver.answer({"public.test": public, "mixed.test": [PUBLIC, "127.0.0.1"]})
    run(shared.apply(policy(allows_any=True)))
    with shared.gateway.watch() as traffic:
        found = inside(shared, "[addresses(f'{n}.test') for n in ('public', 'mixed', 'absent')]")

    assert found == [public, "gaierror", "gaierror"]
    assert traffic.refused == traffic.private == ["mixed.test"]


def test_the_relay_outlasts_bad_queries_and_many_names(run, shared, inside, serve):
    port = serve().port
    run(shared.apply(policy(f"*.shop.test:{port}", private="*.shop.test")))
    abuse = """
        dns = socket.socket(type=socket.SOCK_DGRAM)
        for junk in (b"", b"x" * 13, bytes(12) + b"\\xc0\\x0c", bytes(12) + b"\\x03a\\r\\n\\0\\0\\1\\0\\1"):
            dns.sendto(junk, ("127.0.0.1", 53))
        many = {socket.gethostbyname(f"n{number}.shop.test") for number in range(400)}
    """
    found = inside(shared, f"len(many), greeting('eu.mail.shop.test', {port})", abuse)

    assert found == [400, "220 ready\r\n"]


def test_a_relay_starts_when_needed_is_replaced_and_goes_with_its_container(
    run, containers, inside, serve, docker
):
    port = serve().port
    rules, attempt = (
        policy("mock.test", private=f"mock.test:{port}"),
        f"greeting('mock.test', {port})",
    )
    instance = containers.start(policy())
    relay = helper_containers.name_for(instance.name)
    assert names(docker, containers) == [instance.name]

    async def simultaneous_calls():
        await asyncio.gather(*(instance.apply(rules) for _ in range(5)))

    run(simultaneous_calls())
    first = docker.inspect_container(relay)
    assert inside(instance, attempt) == "220 ready\r\n"
    assert (first["Config"]["User"], first["HostConfig"]["CapDrop"]) == ("65534:65534", ["ALL"])
    run(instance.apply(policy("other.test")))
    assert inside(instance, attempt) == "gaierror"
    assert docker.inspect_container(relay)["Id"] == first["Id"]

    docker.kill(relay)
    eventually(lambda: not instance.gateway.relay_is_up.is_set())
    run(instance.apply(rules))
    assert inside(instance, attempt) == "220 ready\r\n"

    run(instance.stop())
    assert names(docker, containers) == []


def test_a_relay_that_was_left_behind_ends_and_is_reaped(run, containers, docker):
    instance = containers.start(policy("mock.test"))
    run(instance.gateway.close())
    assert docker.wait(helper_containers.name_for(instance.name), timeout=60)

    run(containers.runtime.open())

    assert names(docker, containers) == []


def test_a_missing_base_image_is_named_and_nothing_is_left(containers, docker, monkeypatch):
    monkeypatch.setattr(helper_containers, "BASE_IMAGE", "selu-test-absent")

    with pytest.raises(
        RuntimeFault, match=r"selu-test-absent is missing\. Run `selu-bridge build`"
    ):
        containers.start(policy("mock.test"))
    assert names(docker, containers) == []
    assert docker.networks(filters={"label": f"{SIDECAR_LABEL}={containers.id}"}) == []


def test_a_container_reaches_no_neighbour_directly_or_through_a_proxy(
    run, containers, shared, inside, dialled
):
    neighbour = containers.start(policy(allows_any=True))
    run(shared.apply(policy(allows_any=True)))
    eventually(
        lambda: (
            inside(neighbour, "attempt(lambda: socket.socket().connect(('127.0.0.1', 50051)))")
            is None
        )
    )
    borrow = f"os.environ['http_proxy'] = {neighbour.gateway.environment['http_proxy']!r}"
    target = f"http://{neighbour.host}:50051/"

    direct = f"attempt(lambda: socket.create_connection(('{neighbour.host}', 50051), 1) and 'open')"
    assert inside(shared, direct) in ("OSError", "TimeoutError")
    assert inside(shared, f"get({target!r})") == 403
    with neighbour.gateway.watch() as traffic:
        inside(shared, "get('http://public.test/')", borrow)
    assert dialled == traffic.contacted == traffic.refused == []
    assert neighbour.gateway.host != shared.gateway.host
    assert neighbour.gateway.port == shared.gateway.port == PROXY_PORT


def test_an_images_volumes_are_filled_writable_bounded_and_vanish(run, containers, inside, docker):
    instance = containers.start(policy(), FIXTURES / "wanderer")
    volumes = {mount["Name"] for mount in docker.inspect_container(instance.name)["Mounts"]}
    fill = """
        def fill(folder):
            try:
                with open(f"{folder}/big", "wb", 0) as file:
                    for _ in range(40):
                        file.write(bytes(2**20))
            except OSError as error:
                return error.strerror, os.path.getsize(f"{folder}/big") // 2**20
    """
    found = inside(instance, "fill(os.path.expanduser('~/.runtime')), fill('/var/spool')", fill)

    assert found == [["No space left on device", 24]] * 2
    assert (len(volumes), names(docker, containers)) == (2, [instance.name])
    run(instance.stop())
    assert not volumes & {volume["Name"] for volume in docker.volumes()["Volumes"] or []}

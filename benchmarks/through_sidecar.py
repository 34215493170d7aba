"""Times calls to the sidecar's API, against the same work without a sidecar."""

import asyncio
import contextlib
import itertools
import json
import re
import time
import uuid
from collections.abc import Awaitable, Callable
from functools import partial
from pathlib import Path
from urllib.parse import urlsplit

import docker
import grpc
from site_client import DAY
from testbed import Testbed, container_of, process_id
from timing import Row, Sample, medians, since

from selu_bridge.local.sidecar import Sidecar
from selu_bridge.runtimes.conventions import GRPC_PORT, SIDECAR_LABEL
from selu_bridge.runtimes.docker import engine
from selu_kit import capability_pb2 as pb

ARGUMENTS = {"date": "2030-01-01", "name": "A customer", "count": 2, "note": "x" * 400}
CLIENTS = 32
SITES = 100
_INVOKE = "/selu.capability.v1.Capability/Invoke"
_DIRECT = pb.InvokeRequest(tool_name="read", args_json=json.dumps(ARGUMENTS).encode())
# Time for the engine to finish with one container before the next is timed.
_REST_SECONDS = 0.5
_SPARE_SECONDS = 2.5
# Of a JSON body, and of one in chunks.
_ENDINGS = (b"}", b"\r\n0\r\n\r\n")
_NO_BODY = re.compile(rb"HTTP/1.1 20[24]")

Work = Callable[[], Awaitable[None]]


class _Exchange(asyncio.Protocol):
    def __init__(self) -> None:
        self.answer = asyncio.get_running_loop().create_future()
        self._received = b""

    def data_received(self, data: bytes) -> None:
        self._received += data
        is_whole = self._received.endswith(_ENDINGS) or _NO_BODY.match(self._received)
        if is_whole and not self.answer.done():
            self.answer.set_result(self._received)


async def exchange(url: str, path: str, headers: dict[str, str], body: object) -> bytes:
    """Sends a request on a new connection, as PHP does, and returns the whole answer."""
    sent, to = json.dumps(body), urlsplit(url)
    head = f"POST {path} HTTP/1.1\r\nHost: {to.netloc}\r\nContent-Length: {len(sent)}\r\n"
    head += "".join(f"{name}: {value}\r\n" for name, value in headers.items())
    loop = asyncio.get_running_loop()
    transport, protocol = await loop.create_connection(_Exchange, str(to.hostname), to.port or 80)
    transport.write(f"{head}\r\n{sent}".encode())
    answer: bytes = await protocol.answer
    transport.close()
    return answer


async def post(sidecar: Sidecar, path: str, body: object) -> None:
    answer = await exchange(sidecar.url, path, {"Authorization": f"Bearer {sidecar.token}"}, body)
    if not answer.startswith(b"HTTP/1.1 200"):
        raise SystemExit(f"{path} failed: {answer!r}")


async def call(sidecar: Sidecar, **more: str) -> None:
    await post(sidecar, "/v1/invoke/echo/read", {"arguments": ARGUMENTS, **more})


async def _call_directly(invoke: "grpc.aio.UnaryUnaryMultiCallable[bytes, bytes]") -> None:
    answer = pb.InvokeResponse.FromString(await invoke(_DIRECT.SerializeToString(), timeout=30))
    if answer.error:
        raise SystemExit(answer.error)


def _address(container: dict[str, dict[str, dict[str, dict[str, str]]]]) -> tuple[str, int]:
    [network] = container["NetworkSettings"]["Networks"].values()
    return network["IPAddress"], GRPC_PORT


def _open(host: str, port: int) -> grpc.aio.Channel:
    options = [("grpc.enable_http_proxy", 0), ("grpc.use_local_subchannel_pool", 1)]
    return grpc.aio.insecure_channel(f"{host}:{port}", options)


def timed(work: Work) -> Sample:
    async def sample() -> float:
        began = time.perf_counter()
        await work()
        return since(began)

    return sample


async def _concurrently(work: Work, calls: int) -> float:
    """Shares the calls among CLIENTS clients, and returns calls per second."""
    tickets, began = iter(range(calls)), time.perf_counter()

    async def client() -> None:
        for _ in tickets:
            await work()

    await asyncio.gather(*(client() for _ in range(CLIENTS)))
    return calls / since(began) * 1000


async def rates(ways: dict[str, Work]) -> dict[str, float]:
    return await medians({name: partial(_concurrently, way, 2000) for name, way in ways.items()}, 7)


async def hop(testbed: Testbed) -> list[Row]:
    sidecar = testbed.sidecar(testbed.echo())
    await call(sidecar)
    async with _open(*_address(container_of(sidecar))) as channel:
        ways: dict[str, Work] = {
            "sidecar": partial(call, sidecar),
            "direct": partial(_call_directly, channel.unary_unary(_INVOKE)),
        }
        p50 = await medians({name: timed(way) for name, way in ways.items()}, 1000)
        rate = await rates(ways)
    return [
        Row("Warm call through the sidecar", "direct gRPC", p50["sidecar"], p50["direct"]),
        Row(
            f"{CLIENTS} clients at once", "direct gRPC", rate["sidecar"], rate["direct"], "calls/s"
        ),
    ]


async def _bare_start(api: docker.APIClient, image: str, network: str) -> float:
    """Times a start and a first call on an existing network, with no limits or hardening."""
    began = time.perf_counter()
    settings = {"Image": image, "HostConfig": {"NetworkMode": network}}
    container = api.create_container_from_config(settings)["Id"]
    try:
        api.start(container)
        address = _address(api.inspect_container(container))
        while True:
            with contextlib.suppress(ConnectionRefusedError):
                (await asyncio.open_connection(*address))[1].close()
                break
            await asyncio.sleep(0.005)
        async with _open(*address) as channel:
            await _call_directly(channel.unary_unary(_INVOKE))
        return since(began)
    finally:
        api.remove_container(container, force=True)
        await asyncio.sleep(_REST_SECONDS)


def first_calls(
    sidecar: Sidecar, capability: str, send: Callable[..., Awaitable[None]], spare_seconds: float
) -> dict[str, Sample]:
    """Times a user's first call on a new site: "cold", and "spare" after another user's call."""
    sites = map(str, itertools.count())

    async def first_call(earlier_users: int) -> float:
        site = next(sites)
        for _ in range(earlier_users):
            await send(sidecar, site=site)
            await asyncio.sleep(spare_seconds)
        began = time.perf_counter()
        await send(sidecar, site=site, session=uuid.uuid4().hex)
        milliseconds = since(began)
        await post(sidecar, f"/v1/capabilities/{capability}/stop?site={site}", {})
        await asyncio.sleep(_REST_SECONDS)
        return milliseconds

    return {"cold": partial(first_call, 0), "spare": partial(first_call, 1)}


async def cold(testbed: Testbed) -> list[Row]:
    sidecar = testbed.sidecar(testbed.echo(is_shared=False))
    with engine.connect() as api:
        # With the sidecar's label, so that it is removed with the sidecar's containers.
        label, network = {SIDECAR_LABEL: sidecar.state.sidecar_id()}, uuid.uuid4().hex
        api.create_network(network, internal=True, labels=label)
        samples: dict[str, Sample] = {
            "bare": partial(_bare_start, api, testbed.echo_image, network),
            "open": partial(_bare_start, api, testbed.echo_image, "bridge"),
            **first_calls(sidecar, "echo", call, _SPARE_SECONDS),
        }
        p50 = await medians(samples, 11)
    return [
        Row("Cold call", "bare start on an internal network", p50["cold"], p50["bare"]),
        Row("Cold call", "bare start on the default network", p50["cold"], p50["open"]),
        Row("A user's first call, with a spare", "cold call", p50["spare"], p50["cold"]),
    ]


async def memory(testbed: Testbed) -> list[Row]:
    sidecar, resident = testbed.sidecar(testbed.echo()), []
    tools = itertools.cycle(["read", "read", "read", "write"])
    for calls in (1000, 99_000):
        await _concurrently(
            lambda: post(sidecar, f"/v1/invoke/echo/{next(tools)}", {"arguments": ARGUMENTS}),
            calls,
        )
        resident.append(_resident_mib(sidecar))
    early, late = resident
    return [Row("Sidecar memory after 100,000 calls", "after 1,000", late, early, "MiB")]


async def sites(testbed: Testbed) -> list[Row]:
    """Each site syncs, keeps a workshop's container running, and makes 100 calls."""
    sidecar = testbed.sidecar(testbed.workshop(), SELU_BRIDGE_MAX_CONTAINERS=str(SITES))

    async def ask(site: str) -> None:
        wish = {"site": site, "user": uuid.uuid4().hex, "arguments": DAY}
        await post(sidecar, "/v1/invoke/bike-workshop/free_slots", wish)

    async def resident_with(count: int) -> float:
        names = list(map(str, range(count)))
        for site in names:
            await post(sidecar, "/v1/catalog", {"site": site})
            await ask(site)
        turns = itertools.cycle(names)
        await _concurrently(lambda: ask(next(turns)), 100 * count)
        return _resident_mib(sidecar)

    one, many = await resident_with(1), await resident_with(SITES)
    return [Row(f"Sidecar memory with {SITES} active sites", "with one", many, one, "MiB")]


def _resident_mib(sidecar: Sidecar) -> float:
    status = Path(f"/proc/{process_id(sidecar)}/status").read_text()
    return int(re.findall(r"VmRSS:\s+(\d+)", status)[0]) / 1024

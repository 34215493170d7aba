"""`make bench-cluster`: a warm call on the cluster against one on Docker, and what a pod costs."""

import asyncio
import ctypes
import os
import re
import time
from contextlib import contextmanager
from functools import partial
from pathlib import Path
from types import SimpleNamespace

import uvloop
from site_client import AdminClient
from testbed import Testbed
from through_sidecar import call, timed
from timing import HEADING, Row, medians, since

from support import at_once
from support.cluster import load_image
from support.on_cluster import deployed

STARTS = 20


@contextmanager
def outside():
    """Docker's networks are in the machine's namespace, and the cluster has another."""
    enter = lambda file: ctypes.CDLL(None).setns(file.fileno(), 0)
    outer = Path(os.environ["SELU_BRIDGE_TEST_OUTER_NETNS"])
    with Path("/proc/thread-self/ns/net").open() as inner, outer.open() as machine:
        enter(machine)
        try:
            yield
        finally:
            enter(inner)


def from_outside(sample):
    async def run():
        with outside():
            return await sample()

    return run


async def warm_calls(testbed, deployment):
    with outside():
        docker, docker_site = testbed.sidecar(testbed.echo()), testbed.site(testbed.echo())
    site = testbed.site(served_by=deployment)
    await call(deployment)
    urls, owner = deployment.settled(), deployment.replica_of("default")
    own, [other] = urls.pop(owner), urls.values()
    at = lambda url: timed(partial(call, SimpleNamespace(url=url, token=deployment.token)))
    direct = await medians(
        {"own": at(own), "other": at(other), "docker": from_outside(timed(partial(call, docker)))},
        600,
    )
    on_docker = from_outside(AdminClient(docker_site).tool("echo__read"))
    whole = await medians(
        {"cluster": AdminClient(site).tool("echo__read"), "docker": on_docker}, 200
    )
    return [
        Row("Through WordPress and the Service", "Docker", whole["cluster"], whole["docker"]),
        Row("At the API of the site's replica", "Docker", direct["own"], direct["docker"]),
        Row("At the API of the other replica", "Docker", direct["other"], direct["docker"]),
    ]


def processes(word):
    """The proportional memory in MiB of each process whose command has this word."""
    found = [p for p in Path("/proc").glob("[0-9]*") if word in (p / "cmdline").read_bytes()]
    return [
        int(re.search(r"Pss:\s+(\d+)", (p / "smaps_rollup").read_text())[1]) / 1024 for p in found
    ]


async def starts(deployment):
    ask = lambda site: (
        deployment.client()
        .post("/v1/invoke/echo/read", json={"site": str(site), "arguments": {"date": "2030-01-01"}})
        .raise_for_status()
    )
    sites = iter(range(-10, 0))

    async def one():
        began = time.perf_counter()
        await asyncio.to_thread(ask, next(sites))
        return since(began)

    print(f"A cold call: {(await medians({'cold': one}, 5))['cold']:,.0f} ms")
    replicas = lambda: ", ".join(f"{size:.0f}" for size in processes(b"/opt/selu-bridge/bin"))
    before, began = replicas(), time.perf_counter()
    at_once(STARTS, ask)
    print(f"{STARTS} at once: {STARTS / since(began) * 1000:.1f} pods a second")
    print(f"The replicas' MiB: {before} before them, and {replicas()} after")
    for name, word in (("capability", b"main.py"), ("runtime's shim", b"containerd-shim")):
        sizes = processes(word)
        print(f"An idle pod's {name}: {sum(sizes) / len(sizes):.1f} MiB")


async def main():
    with Testbed() as testbed:
        load_image(testbed.echo_image)
        deployment = testbed.enter_context(
            deployed([testbed.echo()], SELU_BRIDGE_START_SECONDS=100)
        )
        print(HEADING, *await warm_calls(testbed, deployment), sep="\n")
        await starts(deployment)


uvloop.run(main())

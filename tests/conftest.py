import subprocess
import sys
from contextlib import ExitStack
from functools import cache

import pytest

from selu_bridge.runtimes.docker import engine
from selu_bridge.runtimes.docker.images import Builder
from support import ROOT
from support.api import running_sidecar
from support.capabilities import PROBE, QUIRKY, load
from support.on_cluster import IS_IN_CLUSTER

why_no_docker = cache(engine.why_unusable)
LOCAL_RUNTIMES = ["process", pytest.param("docker", marks=pytest.mark.docker)]
# `make test-cluster` runs these.
collect_ignore = [] if IS_IN_CLUSTER else ["cluster"]


def pytest_addoption(parser):
    parser.addoption("--require-docker", action="store_true", help="fail rather than skip for it")
    parser.addoption("--with-installs", action="store_true", help="also by Compose, wheel and git")
    parser.addoption("--long-faults", action="store_true", help="the fault run's long form")
    parser.addoption("--fault-seed", type=int, default=1, help="its order of faults and calls")


def pytest_configure(config):
    config.addinivalue_line("markers", "docker: needs a Docker engine")
    config.addinivalue_line("markers", "install: installs the whole project, which takes minutes")
    if config.getoption("--require-docker") and why_no_docker():
        raise pytest.UsageError(f"The Docker tests would be skipped. {why_no_docker()}")


@pytest.hookimpl(tryfirst=True)
def pytest_sessionstart(session):
    """Workers that built one image at once would replace it under each other's tests."""
    if session.config.getoption("numprocesses", None) and not why_no_docker():
        examples = [file.parent for file in ROOT.glob("capabilities/*/manifest.yaml")]
        for folder in (PROBE, QUIRKY, *examples):
            Builder(lambda _: None).build(load(folder))


def pytest_collection_modifyitems(config, items):
    if IS_IN_CLUSTER:
        items[:] = [i for i in items if "[kubernetes" in i.name or i.path.parent.name == "cluster"]
    for item in items:
        if item.get_closest_marker("docker") and why_no_docker():
            item.add_marker(pytest.mark.skip(reason="needs a Docker engine"))
        if item.get_closest_marker("install") and not config.getoption("--with-installs"):
            item.add_marker(
                pytest.mark.skip(reason="slow: ARGS=--with-installs runs it, as CI does")
            )


@pytest.fixture(scope="session")
def best_runtime():
    return "process" if why_no_docker() else "docker"


@pytest.fixture(scope="module", params=["kubernetes"] if IS_IN_CLUSTER else LOCAL_RUNTIMES)
def runtime(request):
    return request.param


@pytest.fixture
def docker():
    with engine.connect() as api:
        yield api


@pytest.fixture
def start_sidecar(tmp_path_factory):
    with ExitStack() as stack:

        def start(runtime, *folders, **variables):
            state = tmp_path_factory.mktemp("state")
            return stack.enter_context(running_sidecar(state, folders, runtime, **variables))

        yield start


@pytest.fixture
def cli():
    def run(*arguments, **options):
        command = [sys.executable, "-m", "selu_bridge", *map(str, arguments)]
        done = subprocess.run(command, capture_output=True, text=True, timeout=600, **options)
        assert "Traceback" not in done.stderr, done.stderr
        return done

    return run

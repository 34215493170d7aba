"""The pytest plugin that decides which tests a run includes, and in which order.

- `--fast` keeps only the tests that need no WordPress, sidecar process or container engine.
- Without an option, every test runs that is not marked `slow`.
- `--slow` adds those.
"""

from functools import cache

import docker
import pytest

from selu_bridge.local.daemon import Daemon
from selu_bridge.runtimes.docker import engine
from support import ROOT
from support.on_cluster import IS_IN_CLUSTER

# A test is not fast if it has one of these markers, or uses one of these fixtures, even indirectly.
NOT_FAST_MARKERS = {"docker", "integration", "slow"}
NOT_FAST_FIXTURES = {"best_runtime", "cli", "docker", "runtime", "sidecar", "stack_parts", "start_sidecar"}  # fmt: skip
# The folders with the longest files start first, so that no worker finishes long after the others.
LONGEST_FIRST = [
    "upgrade",
    "wrapping",
    "deploying",
    "pool",
    "faults",
    "demo",
    "runtimes",
    "wordpress",
]

why_no_docker = cache(engine.why_unusable)
_left_out = pytest.StashKey[int]()


def pytest_addoption(parser):
    parser.addoption("--fast", action="store_true", help="only tests that start no server")
    parser.addoption("--slow", action="store_true", help="also the tests that are marked slow")
    parser.addoption("--require-docker", action="store_true", help="fail rather than skip for it")


def pytest_configure(config):
    if config.getoption("--require-docker") and why_no_docker():
        raise pytest.UsageError(f"The Docker tests would be skipped. {why_no_docker()}")


def _is_fast(item):
    markers = {marker.name for marker in item.iter_markers()}
    return NOT_FAST_MARKERS.isdisjoint(markers) and NOT_FAST_FIXTURES.isdisjoint(item.fixturenames)


def _is_wanted(item):
    if IS_IN_CLUSTER:
        return "[kubernetes" in item.name or item.path.parent.name == "cluster"
    if item.config.getoption("--fast"):
        return _is_fast(item)
    return item.config.getoption("--slow") or not item.get_closest_marker("slow")


def _rank(item):
    folder = item.path.relative_to(ROOT / "tests").parts[0]
    return LONGEST_FIRST.index(folder) if folder in LONGEST_FIRST else len(LONGEST_FIRST)


@pytest.hookimpl(trylast=True)
def pytest_collection_modifyitems(config, items):
    left_out = [item for item in items if not _is_wanted(item)]
    items[:] = sorted(filter(_is_wanted, items), key=_rank)
    config.hook.pytest_deselected(items=left_out)
    config.stash[_left_out] = len(left_out)
    # Under xdist the workers collect, and the controller writes the summary.
    getattr(config, "workeroutput", {})["left_out"] = len(left_out)
    for item in items:
        if item.get_closest_marker("docker") and why_no_docker():
            item.add_marker(pytest.mark.skip(reason="needs a Docker engine"))


@pytest.hookimpl(optionalhook=True)
def pytest_testnodedown(node):
    if count := getattr(node, "workeroutput", {}).get("left_out"):
        node.config.stash[_left_out] = count


def pytest_terminal_summary(terminalreporter, config):
    count = config.stash.get(_left_out, 0)
    if count and not (IS_IN_CLUSTER or config.getoption("--fast")):
        terminalreporter.line(f"Slow tests left out: {count}. `make test ARGS=--slow` adds them.")


@pytest.fixture(scope="session", autouse=True)
def _no_servers_in_a_fast_run(pytestconfig):
    """WordPress's parts and the sidecar all start as a `Daemon`."""

    def refuse(*_arguments, **_options):
        pytest.fail("A fast test may start no server and ask no engine. Mark it `integration`.")

    with pytest.MonkeyPatch.context() as patch:
        if pytestconfig.getoption("--fast"):
            patch.setattr(Daemon, "start", refuse)
            patch.setattr(docker.APIClient, "__init__", refuse)
        yield

"""The fixtures that tests of every folder share."""

import io
import os
import subprocess
import sys
from contextlib import ExitStack, redirect_stderr, redirect_stdout
from unittest import mock

import pytest

from selu_bridge.cli.main import main
from selu_bridge.runtimes.docker import engine
from support.api import running_sidecar
from support.on_cluster import IS_IN_CLUSTER
from support.selection import why_no_docker

pytest_plugins = ["support.selection", "support.stacks.plugin"]
LOCAL_RUNTIMES = ["process", pytest.param("docker", marks=pytest.mark.docker)]
# `make test-clients` and `make test-cluster` run these.
collect_ignore = ["clients"] if IS_IN_CLUSTER else ["clients", "cluster"]

# Without cached bytecode, each sidecar and command that a test starts compiles our source anew.
os.environ.pop("PYTHONDONTWRITEBYTECODE", None)
sys.dont_write_bytecode = False


def pytest_addoption(parser):
    parser.addoption("--long-faults", action="store_true", help="the fault run's long form")
    parser.addoption("--fault-seed", type=int, default=1, help="its order of faults and calls")
    parser.addoption("--fault-calls", type=int, default=5000, help="the long form's calls")
    parser.addoption("--fault-defect", help="a defect to put into a copy of the product")


@pytest.fixture(scope="session")
def best_runtime():
    """Docker if an engine answers, or else the process runtime."""
    return "process" if why_no_docker() else "docker"


@pytest.fixture(scope="module", params=["kubernetes"] if IS_IN_CLUSTER else LOCAL_RUNTIMES)
def runtime(request):
    """Repeats a test on each runtime."""
    return request.param


@pytest.fixture
def docker():
    with engine.connect() as api:
        yield api


@pytest.fixture
def start_sidecar(tmp_path_factory):
    """Starts a sidecar process that lives until the test ends."""
    with ExitStack() as stack:

        def start(runtime, *folders, **variables):
            state = tmp_path_factory.mktemp("state")
            return stack.enter_context(running_sidecar(state, folders, runtime, **variables))

        yield start


@pytest.fixture
def cli():
    """Runs `selu-bridge` in a process of its own. Options go to `subprocess.run`."""

    def run(*arguments, **options):
        command = [sys.executable, "-m", "selu_bridge", *map(str, arguments)]
        done = subprocess.run(command, capture_output=True, text=True, timeout=600, **options)
        assert "Traceback" not in done.stderr, done.stderr
        return done

    return run


@pytest.fixture(scope="session")
def cli_main():
    """Like `cli`, but calls the command's `main` in this process, which saves half a second.

    `env` adds variables, and standard input is empty. It is not for `serve` or `demo`.
    """

    def run(*arguments, env=()):
        command = ["selu-bridge", *map(str, arguments)]
        with (
            mock.patch.object(sys, "argv", command),
            mock.patch.object(sys, "stdin", io.StringIO()),
            mock.patch.dict(os.environ, env),
            redirect_stdout(io.StringIO()) as stdout,
            redirect_stderr(io.StringIO()) as stderr,
            pytest.raises(SystemExit) as exit_info,
        ):
            main()
        status = exit_info.value.code or 0
        return subprocess.CompletedProcess(command, status, stdout.getvalue(), stderr.getvalue())

    return run

"""Connects to the Docker engine, and turns its errors into `RuntimeFault`."""

import asyncio
import contextlib
import os
import re
import time
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from http import HTTPStatus
from pathlib import Path
from typing import Any, TypeVar

import docker
import docker.errors
import requests

from selu_bridge.core.jsontext import JsonObject
from selu_bridge.runtimes.base import RuntimeFault

T = TypeVar("T")
WORKERS = 16
_REMOVAL_TRIES = 100
# The engine mounts each container's hostname from a folder that is named by its id.
_OWN_ID = re.compile(r"/([0-9a-f]{64})/hostname /etc/hostname ")


@contextlib.contextmanager
def engine_faults() -> Iterator[None]:
    try:
        yield
    except docker.errors.APIError as error:
        raise RuntimeFault(f"The Docker engine refused: {error.explanation}") from error
    # A lost connection arrives as an exception of requests, not of the SDK.
    except (docker.errors.DockerException, requests.RequestException) as error:
        advice = (
            "This user may not open its socket."
            if "Permission denied" in str(error)
            else "Is it running, and is DOCKER_HOST right?"
        )
        if _CONTAINER_ID:
            advice += " In Compose, DOCKER_SOCKET must name the socket of rootless Docker."
        raise RuntimeFault(f"The Docker engine does not answer. {advice}") from error


def connect() -> docker.APIClient:
    with engine_faults():
        return docker.from_env(max_pool_size=WORKERS).api


def remove_container(api: docker.APIClient, name: str) -> None:
    """Removes a container, and waits if an earlier request is still removing it."""
    for tries_left in reversed(range(_REMOVAL_TRIES)):
        try:
            with contextlib.suppress(docker.errors.NotFound):
                api.remove_container(name, force=True, v=True)
            return
        except docker.errors.APIError as error:
            if error.status_code != HTTPStatus.CONFLICT or not tries_left:
                raise
            time.sleep(0.1)


@contextlib.contextmanager
def temporary_container(api: docker.APIClient, config: JsonObject, name: str = "") -> Iterator[str]:
    """Creates a container without starting it, and removes it after the block."""
    container = api.create_container_from_config(config, name or None)["Id"]
    try:
        yield container
    finally:
        remove_container(api, container)


def run_to_end(
    api: docker.APIClient, config: JsonObject, seconds: int | None = None, name: str = ""
) -> tuple[int, str]:
    """Runs a temporary container, and returns its exit status and its output."""
    with temporary_container(api, config, name) as container:
        api.start(container)
        status = api.wait(container, timeout=seconds)["StatusCode"]
        return status, api.logs(container).decode(errors="replace")


class Engine:
    """Runs the blocking SDK on its own threads, as it would starve DNS on the default ones."""

    def __init__(self) -> None:
        self._api = connect()
        self._threads = ThreadPoolExecutor(WORKERS, "docker")
        self._pending: set[asyncio.Future[Any]] = set()
        # Set after any failure, which may have left a container or a network behind.
        self.has_failed = asyncio.Event()

    async def run(self, work: Callable[[docker.APIClient], T]) -> T:
        future = asyncio.get_running_loop().run_in_executor(self._threads, work, self._api)
        self._pending.add(future)
        future.add_done_callback(self._pending.discard)
        try:
            with engine_faults():
                return await future
        except RuntimeFault:
            self.has_failed.set()
            raise

    async def finish_current_work(self) -> None:
        if self._pending:
            await asyncio.wait(self._pending)

    def close(self) -> None:
        self._threads.shutdown(wait=False)
        self._api.close()


def why_unusable() -> str | None:
    """Returns why the Docker runtime cannot be used on this machine, or None if it can."""
    try:
        with connect() as api, engine_faults():
            system = api.info()
            if own_container(api):
                return None
    except RuntimeFault as fault:
        return str(fault)
    is_rootless = "name=rootless" in (system.get("SecurityOptions") or [])
    if is_rootless or system.get("OperatingSystem") == "Docker Desktop":
        setting = f" Put DOCKER_SOCKET={_rootless_socket()} into its .env." if is_rootless else ""
        return (
            "This Docker engine keeps its networks out of the host's reach, as Docker Desktop and "
            "rootless Docker do. Run the sidecar in a container, as docker-compose.yml does."
            f"{setting}"
        )
    return None


def _rootless_socket() -> Path:
    host = os.environ.get("DOCKER_HOST", "")
    if host.startswith("unix://"):
        return Path(host.removeprefix("unix://"))
    return Path(os.environ.get("XDG_RUNTIME_DIR", f"/run/user/{os.getuid()}"), "docker.sock")


def own_container(api: docker.APIClient) -> str | None:
    """The id of the container that the sidecar runs in, unless that is on the host's network."""
    found = _CONTAINER_ID
    try:
        mode = found and api.inspect_container(found)["HostConfig"]["NetworkMode"]
    except docker.errors.NotFound:
        return None
    return found if mode != "host" else None


def _container_id() -> str | None:
    mounts = Path("/proc/self/mountinfo")
    found = _OWN_ID.search(mounts.read_text()) if mounts.exists() else None
    return found[1] if found else None


# Read once, because the event loop must not open a file.
_CONTAINER_ID = _container_id()

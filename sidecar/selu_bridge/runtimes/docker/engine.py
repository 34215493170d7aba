"""The connection to the Docker engine."""

import asyncio
import contextlib
import time
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from http import HTTPStatus
from typing import Any, TypeVar

import docker
import docker.errors
import requests

from selu_bridge.runtimes.base import RuntimeFault
from selu_bridge.runtimes.docker.own_container import own_container

T = TypeVar("T")
WORKERS = 16
_REMOVAL_TRIES = 100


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
        raise RuntimeFault(f"The Docker engine does not answer. {advice}") from error


def connect() -> docker.APIClient:
    with engine_faults():
        return docker.from_env(max_pool_size=WORKERS).api


def remove_container(api: docker.APIClient, name: str) -> None:
    """Returns when it is gone, even if a request whose answer was lost is removing it."""
    for tries_left in reversed(range(_REMOVAL_TRIES)):
        try:
            api.remove_container(name, force=True, v=True)
        except docker.errors.NotFound:
            return
        except docker.errors.APIError as error:
            if error.status_code != HTTPStatus.CONFLICT or not tries_left:
                raise
            time.sleep(0.1)
        else:
            return


class Engine:
    """The SDK blocks, and would starve name resolution on the default executor."""

    def __init__(self) -> None:
        self._api = connect()
        self._threads = ThreadPoolExecutor(WORKERS, "docker")
        self._working: set[asyncio.Future[Any]] = set()
        # Work may then have been left half done.
        self.has_failed = asyncio.Event()

    async def run(self, work: Callable[[docker.APIClient], T]) -> T:
        future = asyncio.get_running_loop().run_in_executor(self._threads, work, self._api)
        self._working.add(future)
        future.add_done_callback(self._working.discard)
        try:
            with engine_faults():
                return await future
        except RuntimeFault:
            self.has_failed.set()
            raise

    async def finish_current_work(self) -> None:
        if self._working:
            await asyncio.wait(self._working)

    def close(self) -> None:
        self._threads.shutdown(wait=False)
        self._api.close()


def why_unusable() -> str | None:
    try:
        with connect() as api, engine_faults():
            system = api.info()
            if own_container(api):
                return None
    except RuntimeFault as fault:
        return str(fault)
    is_rootless = "name=rootless" in (system.get("SecurityOptions") or [])
    if is_rootless or system.get("OperatingSystem") == "Docker Desktop":
        return (
            "This Docker engine keeps its networks out of the host's reach, as Docker Desktop and "
            "rootless Docker do. Run the sidecar in a container, as docker-compose.yml does."
        )
    return None

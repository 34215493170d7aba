"""The connection to the cluster's API, for one namespace."""

import asyncio
import json
import time
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from http import HTTPStatus
from typing import Any, Literal

import urllib3
from kubernetes import client, config

from selu_bridge.jsontext import JsonObject
from selu_bridge.runtimes.base import RuntimeFault

WORKERS = 16
POLL_SECONDS = 0.05
_REQUEST_SECONDS = 10
_REMOVAL_SECONDS = 60

Kind = Literal["pod", "persistent_volume_claim"]


class Cluster:
    """Objects are plain JSON: the client's own classes take longer to build than a request."""

    def __init__(self, namespace: str) -> None:
        settings = client.Configuration()
        try:
            try:
                config.load_incluster_config(settings)
            except config.ConfigException:
                config.load_kube_config(client_configuration=settings)
        except config.ConfigException as error:
            raise RuntimeFault(
                f"No cluster is configured, in a pod or by KUBECONFIG: {error}"
            ) from error
        settings.connection_pool_maxsize = WORKERS
        self._api = client.CoreV1Api(client.ApiClient(settings))
        self._namespace = namespace
        self._threads = ThreadPoolExecutor(WORKERS, "kubernetes")

    async def get(self, kind: Kind, name: str) -> JsonObject | None:
        return _json(await self._ask(f"read_namespaced_{kind}", HTTPStatus.NOT_FOUND, name=name))

    async def create(self, kind: Kind, body: JsonObject) -> JsonObject | None:
        """None if its name is taken."""
        return _json(await self._ask(f"create_namespaced_{kind}", HTTPStatus.CONFLICT, body=body))

    async def pods(self, labels: dict[str, str], limit: int | None = None) -> list[JsonObject]:
        selector = ",".join(f"{name}={value}" for name, value in labels.items())
        listing = await self._ask("list_namespaced_pod", label_selector=selector, limit=limit)
        return list((await asyncio.to_thread(_json, listing) or {})["items"])

    async def log(self, pod: str, container: str, lines: int, most_bytes: int) -> str:
        gone = (HTTPStatus.NOT_FOUND, HTTPStatus.BAD_REQUEST)
        options = {"container": container, "tail_lines": lines, "limit_bytes": most_bytes}
        output = await self._ask("read_namespaced_pod_log", *gone, name=pod, **options)
        return (output or b"").decode(errors="replace")

    async def remove(self, kind: Kind, found: JsonObject) -> None:
        """That very object, and never by force: a pod is gone only when its processes are."""
        name, uid = found["metadata"]["name"], found["metadata"]["uid"]
        gone, only = (HTTPStatus.NOT_FOUND, HTTPStatus.CONFLICT), {"preconditions": {"uid": uid}}
        await self._ask(f"delete_namespaced_{kind}", *gone, name=name, body=only)
        deadline = time.monotonic() + _REMOVAL_SECONDS
        while (now := await self.get(kind, name)) and now["metadata"]["uid"] == uid:
            if time.monotonic() > deadline:
                raise RuntimeFault(
                    f"{name} has not gone within {_REMOVAL_SECONDS} s. Is its node up?"
                )
            await asyncio.sleep(2 * POLL_SECONDS)

    def close(self) -> None:
        self._threads.shutdown(wait=False)

    async def _ask(self, method: str, *harmless: int, **arguments: Any) -> bytes | None:
        send: Callable[..., Any] = partial(
            getattr(self._api, method),
            namespace=self._namespace,
            _preload_content=False,
            _request_timeout=_REQUEST_SECONDS,
            **arguments,
        )
        try:
            loop = asyncio.get_running_loop()
            return await loop.run_in_executor(self._threads, lambda: bytes(send().data))
        except client.ApiException as error:
            if error.status in harmless:
                return None
            raise RuntimeFault(_refusal(error)) from error
        except (urllib3.exceptions.HTTPError, OSError) as error:
            raise RuntimeFault("The cluster's API does not answer.") from error


def _json(data: bytes | None) -> JsonObject | None:
    return None if data is None else dict(json.loads(data))


def _refusal(error: client.ApiException) -> str:
    try:
        message = str(json.loads(error.body or "")["message"])
    except (ValueError, TypeError, KeyError):
        message = str(error.reason)
    _, is_quota, which = message.partition("exceeded quota: ")
    return (
        f"The cluster's quota is used up: {which}."
        if is_quota
        else f"The cluster refused: {message}."
    )

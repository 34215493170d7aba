"""An async client for the few Kubernetes API calls that the runtime makes."""

import asyncio
import json
import re
import time
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from datetime import datetime
from functools import partial
from typing import Any, Literal

import urllib3
from kubernetes import client, config

from selu_bridge.core.jsontext import JsonObject
from selu_bridge.runtimes.base import RuntimeFault

WORKERS = 16
POLL_SECONDS = 0.05
_REQUEST_SECONDS = 10
_STAMPED_LINE = re.compile(r"^(\d{4}-\d\d-\d\dT[\d:.]+(?:Z|[+-]\d\d:\d\d)) (.*\n?)", re.MULTILINE)
_REMOVAL_SECONDS = 60
_BAD_REQUEST, _NOT_FOUND, _CONFLICT = 400, 404, 409

Kind = Literal["pod", "persistent_volume_claim"]
CLAIM: Kind = "persistent_volume_claim"


def lines_since(log: str, since: float) -> str:
    """The later lines of a log that was read with timestamps, without those."""
    stamped = _STAMPED_LINE.findall(log)
    return "".join(line for at, line in stamped if datetime.fromisoformat(at).timestamp() >= since)


class Cluster:
    """One namespace's pods and claims, as plain JSON: the library's models are slow to build."""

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
        return _json(await self._request(f"read_namespaced_{kind}", _NOT_FOUND, name=name))

    async def create(self, kind: Kind, body: JsonObject) -> JsonObject | None:
        """Creates an object and returns it, or None if its name is taken."""
        return _json(await self._request(f"create_namespaced_{kind}", _CONFLICT, body=body))

    async def pods(self, labels: dict[str, str], limit: int | None = None) -> list[JsonObject]:
        selector = ",".join(f"{name}={value}" for name, value in labels.items())
        listing = await self._request("list_namespaced_pod", label_selector=selector, limit=limit)
        return list((await asyncio.to_thread(_json, listing) or {})["items"])

    async def log(
        self, pod: str, container: str, lines: int, max_bytes: int, since: float = 0
    ) -> str:
        gone = (_NOT_FOUND, _BAD_REQUEST)
        options = {"container": container, "tail_lines": lines, "limit_bytes": max_bytes}
        # The API's own filter by time knows only whole seconds.
        options |= {"timestamps": True} if since else {}
        output = await self._request("read_namespaced_pod_log", *gone, name=pod, **options)
        text = (output or b"").decode(errors="replace")
        return lines_since(text, since) if since else text

    async def remove(self, kind: Kind, found: JsonObject) -> None:
        """Deletes the object with this uid, never by force, and waits until it is gone."""
        name, uid = found["metadata"]["name"], found["metadata"]["uid"]
        gone, only = (_NOT_FOUND, _CONFLICT), {"preconditions": {"uid": uid}}
        await self._request(f"delete_namespaced_{kind}", *gone, name=name, body=only)
        deadline = time.monotonic() + _REMOVAL_SECONDS
        while (now := await self.get(kind, name)) and now["metadata"]["uid"] == uid:
            if time.monotonic() > deadline:
                raise RuntimeFault(
                    f"{name} has not gone within {_REMOVAL_SECONDS} s. Is its node up?"
                )
            await asyncio.sleep(2 * POLL_SECONDS)

    def close(self) -> None:
        self._threads.shutdown(wait=False)

    async def _request(self, method: str, *ignored_statuses: int, **arguments: Any) -> bytes | None:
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
            if error.status in ignored_statuses:
                return None
            raise RuntimeFault(_error_message(error)) from error
        except (urllib3.exceptions.HTTPError, OSError) as error:
            raise RuntimeFault("The cluster's API does not answer.") from error


def _json(data: bytes | None) -> JsonObject | None:
    return None if data is None else dict(json.loads(data))


def _error_message(error: client.ApiException) -> str:
    try:
        message = str(json.loads(error.body or "")["message"])
    except (ValueError, TypeError, KeyError):
        message = str(error.reason)
    if quota := message.partition("exceeded quota: ")[2]:
        return f"The cluster's quota is used up: {quota}."
    return f"The cluster refused: {message}."

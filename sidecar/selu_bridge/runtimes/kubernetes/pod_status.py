"""Reads a pod's status: whether it has started, and why it ended or is stuck."""

import asyncio
import time

from selu_bridge.core.jsontext import JsonObject
from selu_bridge.runtimes.base import NotReady
from selu_bridge.runtimes.kubernetes.cluster import POLL_SECONDS, Cluster
from selu_bridge.runtimes.kubernetes.spec import MAIN_CONTAINER

_FAILED_PULLS = ("ErrImagePull", "ImagePullBackOff", "InvalidImageName", "ErrImageNeverPull")


def main_container(pod: JsonObject) -> JsonObject:
    return next(dict(one) for one in pod["spec"]["containers"] if one["name"] == MAIN_CONTAINER)


def ending(pod: JsonObject | None) -> str | None:
    """Returns how the pod ended, as in "exited with status 1", or None while it runs."""
    if pod is None:
        return "was removed"
    status = pod["status"]
    if (disruption := _condition(pod, "DisruptionTarget")).get("status") == "True":
        return f"was evicted by the cluster ({disruption.get('message', 'no reason given')})"
    if pod["metadata"].get("deletionTimestamp"):
        return "was removed"
    if ended := _states(pod).get(MAIN_CONTAINER, {}).get("terminated"):
        if ended.get("reason") == "OOMKilled":
            limit = main_container(pod)["resources"]["limits"]["memory"]
            return f"ran out of memory at {limit.replace('Mi', ' MB').replace('Gi', ' GB')}"
        return f"exited with status {ended['exitCode']}"
    if status.get("phase") == "Failed":
        return f"was ended by its node ({status.get('message') or status.get('reason')})"
    return None


async def wait_for_start(
    cluster: Cluster, name: str, pod: JsonObject, seconds: float
) -> JsonObject:
    """Returns the pod once it has an address and its program has started, or even ended."""
    deadline, uid = time.monotonic() + seconds, pod["metadata"]["uid"]
    while True:
        main_state = _states(pod).get(MAIN_CONTAINER, {})
        if pod["status"].get("podIP") and main_state.keys() - {"waiting"}:
            return pod
        if how := ending(pod):
            raise NotReady(f"{name} {how} while starting.")
        for waiting in filter(None, (state.get("waiting") for state in _states(pod).values())):
            if waiting.get("reason") in _FAILED_PULLS:
                raise NotReady(
                    f"The cluster cannot pull an image of {name}: {waiting.get('message')}"
                )
        if time.monotonic() > deadline:
            raise NotReady(f"{name} did not start within {seconds:g} s. {_cause_of_delay(pod)}")
        await asyncio.sleep(POLL_SECONDS)
        now = await cluster.get("pod", pod["metadata"]["name"])
        if now is None or now["metadata"]["uid"] != uid:
            raise NotReady(f"{name} was removed while starting.")
        pod = now


def _cause_of_delay(pod: JsonObject) -> str:
    # An unschedulable pod is no error before the deadline: a volume or a new node may be coming.
    if (scheduling := _condition(pod, "PodScheduled")).get("status") == "False":
        return f"No node of the cluster can take it: {scheduling.get('message')}"
    messages = [state.get("waiting", {}).get("message") for state in _states(pod).values()]
    return next(filter(None, messages), "Its node may still be fetching its image or its volumes.")


def _condition(pod: JsonObject, kind: str) -> JsonObject:
    return next((one for one in pod["status"].get("conditions", []) if one["type"] == kind), {})


def _states(pod: JsonObject) -> dict[str, JsonObject]:
    return {one["name"]: one["state"] for one in pod["status"].get("containerStatuses", [])}

"""Builds the Kubernetes API objects for pods and volume claims."""

import math
from pathlib import Path

from selu_bridge.core.jsontext import JsonObject, digest
from selu_bridge.core.names import FILES_FOLDER
from selu_bridge.egress import relay
from selu_bridge.runtimes.conventions import GRPC_PORT, NOBODY, SIDECAR_LABEL, UID
from selu_bridge.runtimes.launch import Launch, Owner, Volume
from selu_bridge.runtimes.stdio.streams import HELPER_CODE, through_pipes

MAIN_CONTAINER = "capability"
# The NetworkPolicy selects pods by this label.
CONFINED = {"selu-bridge.role": "capability"}
OWNER_LABEL = "selu-bridge.owner"
IDLE_ANNOTATION = "selu-bridge.idle-seconds"
SPEC_HASH_ANNOTATION = "selu-bridge.terms"
_RELAY_CODE = Path(relay.__file__).read_text()
_HELPER_LIMITS = {"limits": {"memory": "64Mi", "cpu": "1"}, "requests": {"cpu": "10m"}}


def pod_name(sidecar_id: str, launch: Launch) -> str:
    """Derives the name from the owner, so that the cluster itself refuses a second pod for it."""
    return f"{launch.capability.slug[:30].strip('-')}-{digest(sidecar_id, launch.owner.key)[:20]}"


def claim_name(volume_name: str) -> str:
    """Derives a claim's name. Stored data is found by it, so this must never change."""
    return f"{volume_name[:60].strip('-')}-{digest(volume_name)[:20]}"


def owner_labels(sidecar_id: str, owner: Owner) -> dict[str, str]:
    return {SIDECAR_LABEL: sidecar_id, OWNER_LABEL: owner.whole_site.key}


def claim(
    sidecar_id: str, launch: Launch, volume: Volume, megabytes: int, storage_class: str | None
) -> JsonObject:
    labels, name = owner_labels(sidecar_id, launch.owner), claim_name(volume.name)
    return {
        "metadata": {"name": name, "labels": labels, "annotations": launch.metadata},
        "spec": {
            "accessModes": ["ReadWriteOnce"],
            "resources": {"requests": {"storage": f"{megabytes}Mi"}},
            **({"storageClassName": storage_class} if storage_class else {}),
        },
    }


def capability_pod(
    sidecar_id: str, launch: Launch, image: str, helper_image: str, proxy: dict[str, str]
) -> JsonObject:
    manifest = launch.capability.manifest
    resources = manifest.resources
    limits = {
        "memory": f"{resources.max_memory_mb}Mi",
        "cpu": f"{math.ceil(resources.max_cpu_fraction * 1000)}m",
    }
    environment = launch.container_environment
    main = _container(MAIN_CONTAINER, image, UID, environment | proxy)
    # Pods are idle most of the time, so each reserves its memory but only a little CPU.
    main["resources"] = {"limits": limits, "requests": {"cpu": "10m"}}
    main["ports"] = [{"containerPort": GRPC_PORT}]
    containers = [main]
    if launch.policy.allows_something or manifest.network.mode != "none" or manifest.is_mcp:
        relay_container = _container("relay", helper_image, NOBODY, proxy)
        containers.insert(0, relay_container | _python(_RELAY_CODE, "--reconnect"))
    labels = owner_labels(sidecar_id, launch.owner) | CONFINED
    pod = _pod(pod_name(sidecar_id, launch), labels, containers, launch.volumes)
    if manifest.is_mcp:
        _add_stdio(pod, launch, _container("stdio", helper_image, UID, proxy))
    pod["metadata"]["annotations"] = launch.metadata | {
        IDLE_ANNOTATION: str(launch.capability.idle_seconds),
        # A replica takes a running pod over only if this hash matches the pod that it would start.
        SPEC_HASH_ANNOTATION: digest(
            image, environment, launch.capability.manifest.model_dump_json(exclude_unset=True)
        ),
    }
    for volume in launch.volumes:
        if volume.kind == "cache":
            _require_same_node(pod, {"selu-bridge.cache": digest(volume.name)[:20]})
    return pod


def _add_stdio(pod: JsonObject, launch: Launch, helper: JsonObject) -> None:
    """Gives the server's streams to a helper, since a node logs all that a container prints."""
    main = pod["spec"]["containers"][-1]
    command = [*(launch.capability.manifest.bridge.entrypoint or []), *launch.arguments]
    main["command"] = list(map(_escape_variables, through_pipes(command, FILES_FOLDER)))
    helper |= _python(HELPER_CODE, FILES_FOLDER, "", str(GRPC_PORT), "--pipes")
    limits = {"memory": f"{launch.helper_megabytes}Mi", "cpu": "1"}
    helper["resources"] = {"limits": limits, "requests": {"cpu": "10m", "memory": "16Mi"}}
    helper["volumeMounts"] = [{"name": "files", "mountPath": FILES_FOLDER}]
    main["volumeMounts"] += helper["volumeMounts"]
    folder = {"medium": "Memory", "sizeLimit": f"{launch.files_megabytes}Mi"}
    pod["spec"]["volumes"].append({"name": "files", "emptyDir": folder})
    pod["spec"]["containers"].insert(-1, helper)


def helper_pod(
    name: str, labels: dict[str, str], image: str, code: str, secret: str, volumes: list[Volume]
) -> JsonObject:
    helper = _container(MAIN_CONTAINER, image, UID, {"SECRET": secret}) | _python(code)
    return _pod(name, labels, [helper], volumes)


def _require_same_node(pod: JsonObject, label: dict[str, str]) -> None:
    """Schedules the pods with this label on one node: only one node can mount their cache."""
    pod["metadata"]["labels"] |= label
    term = {"labelSelector": {"matchLabels": label}, "topologyKey": "kubernetes.io/hostname"}
    pod["spec"]["affinity"] = {
        "podAffinity": {"requiredDuringSchedulingIgnoredDuringExecution": [term]}
    }


def _escape_variables(text: str) -> str:
    """Keeps Kubernetes from replacing $(NAME) with that variable's value."""
    return text.replace("$", "$$")


def _python(code: str, *arguments: str) -> JsonObject:
    command = ["python", "-I", "-S", "-c", _escape_variables(code), *arguments]
    return {"command": command, "resources": _HELPER_LIMITS}


def _container(name: str, image: str, uid: int, environment: dict[str, str]) -> JsonObject:
    return {
        "name": name,
        "image": image,
        "imagePullPolicy": "IfNotPresent",
        "env": [
            {"name": key, "value": _escape_variables(value)} for key, value in environment.items()
        ],
        "securityContext": {
            "runAsUser": uid,
            "runAsGroup": uid,
            "readOnlyRootFilesystem": True,
            "allowPrivilegeEscalation": False,
            "capabilities": {"drop": ["ALL"]},
        },
    }


def _pod(
    name: str, labels: dict[str, str], containers: list[JsonObject], volumes: list[Volume]
) -> JsonObject:
    """Builds a restricted pod. Only the last container mounts the volumes."""
    mounts = [{"name": "tmp", "mountPath": "/tmp"}]  # noqa: S108
    mounts += [{"name": volume.kind, "mountPath": volume.path} for volume in volumes]
    containers[-1]["volumeMounts"] = mounts
    claims = [
        {"name": volume.kind, "persistentVolumeClaim": {"claimName": claim_name(volume.name)}}
        for volume in volumes
    ]
    return {
        "metadata": {"name": name, "labels": labels},
        "spec": {
            "containers": containers,
            "volumes": [
                {"name": "tmp", "emptyDir": {"medium": "Memory", "sizeLimit": "64Mi"}},
                *claims,
            ],
            # The sidecar does any restart itself, as it must tell the callers that state was lost.
            "restartPolicy": "Never",
            "terminationGracePeriodSeconds": 3,
            "automountServiceAccountToken": False,
            "enableServiceLinks": False,
            # Makes the pause process PID 1, which reaps orphaned processes.
            "shareProcessNamespace": True,
            "dnsPolicy": "None",
            "dnsConfig": {"nameservers": ["127.0.0.1"]},
            "securityContext": {
                "runAsNonRoot": True,
                "fsGroup": UID,
                "fsGroupChangePolicy": "OnRootMismatch",
                "seccompProfile": {"type": "RuntimeDefault"},
                "sysctls": [{"name": "net.ipv4.ip_unprivileged_port_start", "value": "0"}],
            },
        },
    }

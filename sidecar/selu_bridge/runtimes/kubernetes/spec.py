"""Pods and volume claims, as data for the cluster's API."""

import math
from pathlib import Path

from selu_bridge.egress import relay
from selu_bridge.jsontext import JsonObject, digest
from selu_bridge.runtimes.conventions import GRPC_PORT, SIDECAR_LABEL, UID
from selu_bridge.runtimes.launch import Launch, Owner, Volume

MAIN = "capability"
# The NetworkPolicy selects pods by this.
CONFINED = {"selu-bridge.role": "capability"}
OWNER_LABEL = "selu-bridge.owner"
IDLE_ANNOTATION = "selu-bridge.idle-seconds"
TERMS_ANNOTATION = "selu-bridge.terms"
_RELAY_CODE = Path(relay.__file__).read_text()
_NOBODY = 65534
_HELPER_LIMITS = {"limits": {"memory": "64Mi", "cpu": "1"}, "requests": {"cpu": "10m"}}


def pod_name(sidecar_id: str, launch: Launch) -> str:
    """One name for each owner, so the cluster itself refuses a second pod."""
    return f"{launch.capability.slug[:30].strip('-')}-{digest(sidecar_id, launch.owner.key)[:20]}"


def claim_name(volume_name: str) -> str:
    """Stored data is found by this name, so its making must never change."""
    return f"{volume_name[:60].strip('-')}-{digest(volume_name)[:20]}"


def owner_labels(sidecar_id: str, owner: Owner) -> dict[str, str]:
    return {SIDECAR_LABEL: sidecar_id, OWNER_LABEL: owner.whole_site.key}


def _whose(launch: Launch) -> dict[str, str]:
    """As annotations: a label cannot hold any text."""
    names = {"capability": launch.capability.id, "tenant": launch.owner.tenant}
    return {f"selu-bridge.{k}": v for k, v in (names | {"site": launch.owner.site}).items()}


def claim(
    sidecar_id: str, launch: Launch, volume: Volume, megabytes: int, storage_class: str | None
) -> JsonObject:
    labels = owner_labels(sidecar_id, launch.owner)
    return {
        "metadata": {
            "name": claim_name(volume.name),
            "labels": labels,
            "annotations": _whose(launch),
        },
        "spec": {
            "accessModes": ["ReadWriteOnce"],
            "resources": {"requests": {"storage": f"{megabytes}Mi"}},
            **({"storageClassName": storage_class} if storage_class else {}),
        },
    }


def capability_pod(
    sidecar_id: str, launch: Launch, image: str, relay_image: str | None, proxy: dict[str, str]
) -> JsonObject:
    resources = launch.capability.manifest.resources
    limits = {
        "memory": f"{resources.max_memory_mb}Mi",
        "cpu": f"{math.ceil(resources.max_cpu_fraction * 1000)}m",
    }
    environment = {"HOME": "/tmp", **launch.environment}  # noqa: S108 - the container's own
    environment |= {volume.variable: volume.path for volume in launch.volumes}
    main = _container(MAIN, image, UID, environment | proxy)
    # Most are idle most of the time, so each reserves its memory but little of a core.
    main["resources"] = {"limits": limits, "requests": {"cpu": "10m"}}
    main["ports"] = [{"containerPort": GRPC_PORT}]
    containers = [main]
    if relay_image:
        beside = _container("relay", relay_image, _NOBODY, proxy)
        containers.insert(0, beside | _python(_RELAY_CODE, "--stay"))
    labels = owner_labels(sidecar_id, launch.owner) | CONFINED
    pod = _pod(pod_name(sidecar_id, launch), labels, containers, launch.volumes)
    pod["metadata"]["annotations"] = _whose(launch) | {
        IDLE_ANNOTATION: str(launch.capability.idle_seconds),
        # A running pod is taken over only if it would be started the same now.
        TERMS_ANNOTATION: digest(
            image, environment, launch.capability.manifest.model_dump_json(exclude_unset=True)
        ),
    }
    for volume in launch.volumes:
        if volume.kind == "cache":
            _keep_together(pod, {"selu-bridge.cache": digest(volume.name)[:20]})
    return pod


def helper_pod(
    name: str, labels: dict[str, str], image: str, code: str, secret: str, volumes: list[Volume]
) -> JsonObject:
    helper = _container(MAIN, image, UID, {"SECRET": secret}) | _python(code)
    return _pod(name, labels, [helper], volumes)


def _keep_together(pod: JsonObject, label: dict[str, str]) -> None:
    """A user's sessions share their cache, which only one node can mount."""
    pod["metadata"]["labels"] |= label
    term = {"labelSelector": {"matchLabels": label}, "topologyKey": "kubernetes.io/hostname"}
    pod["spec"]["affinity"] = {
        "podAffinity": {"requiredDuringSchedulingIgnoredDuringExecution": [term]}
    }


def _literal(text: str) -> str:
    """Kubernetes would replace $(NAME) by that variable's value."""
    return text.replace("$", "$$")


def _python(code: str, *arguments: str) -> JsonObject:
    command = ["python", "-I", "-S", "-c", _literal(code), *arguments]
    return {"command": command, "resources": _HELPER_LIMITS}


def _container(name: str, image: str, uid: int, environment: dict[str, str]) -> JsonObject:
    return {
        "name": name,
        "image": image,
        "imagePullPolicy": "IfNotPresent",
        "env": [{"name": key, "value": _literal(value)} for key, value in environment.items()],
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
    """The last container gets the volumes."""
    mounts = [{"name": "tmp", "mountPath": "/tmp"}]  # noqa: S108
    containers[-1]["volumeMounts"] = mounts + [
        {"name": v.kind, "mountPath": v.path} for v in volumes
    ]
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
            # The sidecar decides what follows a death, as it must tell the callers.
            "restartPolicy": "Never",
            "terminationGracePeriodSeconds": 3,
            "automountServiceAccountToken": False,
            "enableServiceLinks": False,
            # Makes the pause process its init, which collects orphans.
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

"""A container's settings, as data for the engine's API."""

from selu_bridge.catalog.manifest import Resources
from selu_bridge.jsontext import JsonObject
from selu_bridge.limits import MIB
from selu_bridge.runtimes.conventions import SIDECAR_LABEL, UID
from selu_bridge.runtimes.launch import Launch

CPU_PERIOD = 100_000
HARDENING: JsonObject = {
    "ReadonlyRootfs": True,
    "CapDrop": ["ALL"],
    "SecurityOpt": ["no-new-privileges"],
    "LogConfig": {"Type": "json-file", "Config": {"max-size": "1m", "max-file": "2"}},
}


def labels(sidecar_id: str, launch: Launch) -> dict[str, str]:
    return {
        SIDECAR_LABEL: sidecar_id,
        "selu-bridge.capability": launch.capability.id,
        "selu-bridge.installation": launch.owner.installation,
        "selu-bridge.tenant": launch.owner.tenant,
        "selu-bridge.site": launch.owner.site,
    }


def cpu_quota(cores: float) -> int:
    return round(cores * CPU_PERIOD)


def container(
    sidecar_id: str, launch: Launch, image_id: str, network: str, proxy: dict[str, str]
) -> JsonObject:
    environment = {"HOME": "/tmp", **launch.environment, **proxy}  # noqa: S108 - the container's own
    environment |= {volume.variable: volume.path for volume in launch.volumes}
    return {
        "Image": image_id,
        "User": f"{UID}:{UID}",
        "Env": [f"{name}={value}" for name, value in environment.items()],
        "Labels": labels(sidecar_id, launch),
        "Healthcheck": {"Test": ["NONE"]},
        "HostConfig": {
            **restrictions(launch.capability.manifest.resources, network),
            "Mounts": [
                # Copying from the image would hand an empty volume back to root.
                {
                    "Type": "volume",
                    "Source": volume.name,
                    "Target": volume.path,
                    "VolumeOptions": {"NoCopy": True},
                }
                for volume in launch.volumes
            ],
        },
    }


def restrictions(resources: Resources, network: str) -> JsonObject:
    return {
        **HARDENING,
        "Init": True,
        "Memory": resources.max_memory_mb * MIB,
        "MemorySwap": resources.max_memory_mb * MIB,
        "PidsLimit": resources.pids_limit,
        # A whole core until it is ready: on a quarter, an interpreter takes seconds to start.
        "CpuPeriod": CPU_PERIOD,
        "CpuQuota": cpu_quota(max(resources.max_cpu_fraction, 1)),
        "Ulimits": [{"Name": "nofile", "Soft": 1024, "Hard": 1024}],
        "Tmpfs": {"/tmp": "rw,noexec,nosuid,nodev,size=64m,mode=1777"},  # noqa: S108
        "NetworkMode": network,
        # Or even an internal network passes queries to a resolver on the host's loopback.
        "Dns": ["127.0.0.1"],
        # The host's search domains would turn one refused name into several.
        "DnsSearch": ["."],
        # Lets the relay listen on ports such as 53 and 443 with no privilege.
        "Sysctls": {"net.ipv4.ip_unprivileged_port_start": "0"},
    }

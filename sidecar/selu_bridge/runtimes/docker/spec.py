"""Builds the Docker API configuration of a capability's container, with its restrictions."""

from selu_bridge.core.jsontext import JsonObject
from selu_bridge.core.limits import MIB
from selu_bridge.core.names import FILES_FOLDER
from selu_bridge.manifests.models import Resources
from selu_bridge.runtimes.conventions import SIDECAR_LABEL, UID
from selu_bridge.runtimes.launch import Launch

CPU_PERIOD = 100_000
INSTALLATION_LABEL = "selu-bridge.installation"
HARDENING: JsonObject = {
    "ReadonlyRootfs": True,
    "CapDrop": ["ALL"],
    "SecurityOpt": ["no-new-privileges"],
    "LogConfig": {"Type": "json-file", "Config": {"max-size": "1m", "max-file": "2"}},
}


def labels(sidecar_id: str, launch: Launch) -> dict[str, str]:
    installation = {INSTALLATION_LABEL: launch.owner.installation}
    return {SIDECAR_LABEL: sidecar_id} | launch.metadata | installation


def cpu_quota(cores: float) -> int:
    return round(cores * CPU_PERIOD)


def volume_mount(name: str, path: str) -> JsonObject:
    # Without NoCopy, an empty volume would get the owner of the image's folder, usually root.
    return {"Type": "volume", "Source": name, "Target": path, "VolumeOptions": {"NoCopy": True}}


def memory_mount(path: str, options: str) -> JsonObject:
    """A tmpfs that a helper can mount too. It has no name, so it is removed with its container."""
    driver = {"Name": "local", "Options": {"type": "tmpfs", "device": "tmpfs", "o": options}}
    volume = {"NoCopy": True, "DriverConfig": driver}
    return {"Type": "volume", "Target": path, "VolumeOptions": volume}


def container(sidecar_id: str, launch: Launch, network: str, proxy: dict[str, str]) -> JsonObject:
    environment = launch.container_environment | proxy
    config: JsonObject = {
        "Image": launch.image_id,
        "User": f"{UID}:{UID}",
        "Env": [f"{name}={value}" for name, value in environment.items()],
        "Labels": labels(sidecar_id, launch),
        "Healthcheck": {"Test": ["NONE"]},
        "HostConfig": {
            **restrictions(launch.capability.manifest.resources, network),
            "Mounts": [volume_mount(volume.name, volume.path) for volume in launch.volumes],
        },
    }
    if launch.capability.manifest.is_mcp:
        _add_stdio(config, launch)
    return config


def _add_stdio(config: JsonObject, launch: Launch) -> None:
    # With StdinOnce the server's input ends when the sidecar does, even if that is killed.
    config |= {"OpenStdin": True, "StdinOnce": True, "Cmd": launch.arguments or None}
    if entrypoint := launch.capability.manifest.bridge.entrypoint:
        config["Entrypoint"] = entrypoint
    # The engine would log the standard output, and so every result.
    config["HostConfig"]["LogConfig"] = {"Type": "none"}
    options = f"size={launch.files_megabytes}m,uid={UID},gid={UID},mode=700,noexec,nosuid,nodev"
    config["HostConfig"]["Mounts"].append(memory_mount(FILES_FOLDER, options))


def restrictions(resources: Resources, network: str) -> JsonObject:
    return {
        **HARDENING,
        "Init": True,
        "Memory": resources.max_memory_mb * MIB,
        "MemorySwap": resources.max_memory_mb * MIB,
        "PidsLimit": resources.pids_limit,
        # At least a whole core until it is ready: on a quarter, an interpreter starts slowly.
        "CpuPeriod": CPU_PERIOD,
        "CpuQuota": cpu_quota(max(resources.max_cpu_fraction, 1)),
        "Ulimits": [{"Name": "nofile", "Soft": 1024, "Hard": 1024}],
        "Tmpfs": {"/tmp": "rw,noexec,nosuid,nodev,size=64m,mode=1777"},  # noqa: S108
        "NetworkMode": network,
        # Without this, even an internal network passes queries to the host's loopback resolver.
        "Dns": ["127.0.0.1"],
        # The host's search domains would turn one refused name into several.
        "DnsSearch": ["."],
        # Lets the relay listen on ports such as 53 and 443 with no privilege.
        "Sysctls": {"net.ipv4.ip_unprivileged_port_start": "0"},
    }

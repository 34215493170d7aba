"""Runs a script of ours, such as the relay, in a small container beside a capability's."""

import docker
from docker.errors import ImageNotFound

from selu_bridge.core.jsontext import JsonObject
from selu_bridge.core.limits import MIB
from selu_bridge.runtimes.base import RuntimeFault
from selu_bridge.runtimes.conventions import NOBODY
from selu_bridge.runtimes.docker import spec
from selu_bridge.runtimes.docker.engine import remove_container
from selu_bridge.runtimes.docker.images import BASE_IMAGE


def name_for(container: str) -> str:
    """Names a container's helper. There is one at a time: first for its volumes, then the relay."""
    return f"{container}-companion"


def start(
    api: docker.APIClient,
    container: str,
    labels: dict[str, str],
    code_and_arguments: list[str],
    settings: JsonObject,
    environment: dict[str, str] | None = None,
    uid: int = NOBODY,
) -> None:
    remove(api, container)
    config = {
        "Image": BASE_IMAGE,
        "Cmd": ["python", "-I", "-S", "-c", *code_and_arguments],
        "User": f"{uid}:{uid}",
        "Env": [f"{name}={value}" for name, value in (environment or {}).items()],
        "Labels": labels,
        "HostConfig": {
            **spec.HARDENING,
            "Memory": 64 * MIB,
            "MemorySwap": 64 * MIB,
            "PidsLimit": 8,
            "CpuPeriod": spec.CPU_PERIOD,
            "CpuQuota": spec.cpu_quota(1),
            "Ulimits": [{"Name": "nofile", "Soft": 4096, "Hard": 4096}],
            **settings,
        },
    }
    try:
        api.create_container_from_config(config, name_for(container))
    except ImageNotFound:
        raise RuntimeFault(
            f"The image {BASE_IMAGE} is missing. Run `selu-bridge build` on the capability's "
            "folder."
        ) from None
    api.start(name_for(container))


def remove(api: docker.APIClient, container: str) -> None:
    remove_container(api, name_for(container))

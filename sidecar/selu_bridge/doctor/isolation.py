"""Runs `probe` in a restricted container, and reports which restrictions take effect."""

import json
import secrets
import socket
from contextlib import ExitStack
from ipaddress import IPv4Network
from pathlib import Path

import docker

from selu_bridge.core.findings import Finding, verdict
from selu_bridge.core.jsontext import JsonObject
from selu_bridge.core.limits import MIB
from selu_bridge.doctor import probe
from selu_bridge.manifests.models import Resources
from selu_bridge.runtimes.base import RuntimeFault
from selu_bridge.runtimes.conventions import PROXY_PORT, UID
from selu_bridge.runtimes.docker import spec
from selu_bridge.runtimes.docker.engine import own_container, run_to_end
from selu_bridge.runtimes.docker.images import BASE_IMAGE
from selu_bridge.runtimes.docker.networks import create_network, remove_network

_RESOURCES = Resources()
_ENGINE_REMEDY = "Check the engine's configuration, and any authorization plugin that it has."
_CGROUP_REMEDY = (
    "The kernel lacks that cgroup controller. `docker info` warns of it; enable it at boot."
)


def check_isolation(api: docker.APIClient, subnet: IPv4Network) -> list[Finding]:
    return judge(_run_probe(api, subnet), in_container=own_container(api) is not None)


def _run_probe(api: docker.APIClient, subnet: IPv4Network) -> JsonObject:
    name = f"selu-bridge-doctor-{secrets.token_hex(4)}"
    with ExitStack() as stack:
        stack.callback(remove_network, api, name)
        block = create_network(api, name, subnet, {})
        address = str(block[1])
        try:
            stack.enter_context(socket.create_server((address, PROXY_PORT)))
        except OSError as error:
            raise RuntimeFault(
                f"The proxy cannot listen on {address}:{PROXY_PORT}: {error.strerror}."
            ) from error
        # A second listener represents any other service of this machine.
        other = stack.enter_context(socket.create_server((address, 0))).getsockname()[1]
        code = Path(probe.__file__).read_text()
        config = {
            "Image": BASE_IMAGE,
            "User": f"{UID}:{UID}",
            "Cmd": ["python", "-c", code, address, str(PROXY_PORT), str(other)],
            "HostConfig": spec.restrictions(_RESOURCES, name),
        }
        has_failed, output = run_to_end(api, config, 60, name)
        if has_failed:
            raise RuntimeFault(f"The throw-away container failed: {output.strip()[-500:]}")
        return dict(json.loads(output)) | {"internal": api.inspect_network(name)["Internal"]}


def judge(seen: JsonObject, *, in_container: bool) -> list[Finding]:
    limits = {
        "memory": str(_RESOURCES.max_memory_mb * MIB),
        "processes": str(_RESOURCES.pids_limit),
        "cpu": str(spec.cpu_quota(1)),
    }
    lacking = ", ".join(name for name, wanted in limits.items() if seen[name] != wanted)
    return [
        verdict(
            seen["uid"] == UID and not seen["capabilities"] and seen["no_new_privileges"],
            "Containers have no privileges",
            "Containers keep privileges",
            _ENGINE_REMEDY,
        ),
        verdict(
            seen["read_only"], "Their root is read-only", "Their root is writable", _ENGINE_REMEDY
        ),
        verdict(
            seen["seccomp"],
            "Their system calls are filtered",
            "Their system calls are not filtered",
            'Remove "seccomp-profile": "unconfined" from the engine\'s daemon.json.',
        ),
        verdict(
            not lacking,
            "Their memory, processes and CPU are limited",
            f"These limits have no effect: {lacking}",
            _CGROUP_REMEDY,
        ),
        verdict(
            seen["internal"],
            "Their network is internal",
            "Their network is not internal",
            _ENGINE_REMEDY,
        ),
        verdict(
            seen["proxy"],
            "They reach their proxy",
            "They cannot reach their proxy, so no capability has network access",
            f"As root: iptables -I INPUT -i selu-+ -p tcp --dport {PROXY_PORT} -j ACCEPT",
        ),
        # If the sidecar is in a container, the probe has dialled that container and not the host.
        Finding("ok", "They cannot reach this machine's other services")
        if in_container or not seen["host"]
        else Finding(
            "warning",
            "They can reach this machine's services that listen on all addresses",
            "Enable deploy/selu-bridge-firewall.service, as docs/install.md says.",
        ),
    ]

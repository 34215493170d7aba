"""Creates and removes the small internal network that each container gets."""

import contextlib
import secrets
from ipaddress import IPv4Network

import docker
import docker.errors
from docker.types import IPAMConfig, IPAMPool

from selu_bridge.core.remedies import remedy
from selu_bridge.runtimes.base import RuntimeFault
from selu_bridge.runtimes.docker.engine import own_container

# Docker's default address pools hold only 30 networks, so we allocate small ones ourselves.
PREFIX = 29
_ATTEMPTS = 64


def _option() -> str:
    return remedy("--subnet", demo="SELU_BRIDGE_SUBNET")


def parse_subnet(text: str) -> IPv4Network:
    try:
        subnet = IPv4Network(text.strip())
    except ValueError as error:
        raise RuntimeFault(f"{_option()} needs a range such as 10.231.0.0/16: {error}.") from error
    if subnet.prefixlen > PREFIX or not subnet.is_private or subnet.is_loopback:
        raise RuntimeFault(f"{_option()} needs a private range of /{PREFIX} or more; got {subnet}.")
    return subnet


def create_network(
    api: docker.APIClient, name: str, subnet: IPv4Network, labels: dict[str, str]
) -> IPv4Network:
    """Creates a network. Its first address is for the sidecar, its second for the container."""
    own = own_container(api)
    # A common prefix lets one firewall rule cover every capability.
    options = {"com.docker.network.bridge.name": f"selu-{secrets.token_hex(5)}"}
    if own:
        # The host then has no address on the network, so its services cannot be reached.
        options["com.docker.network.bridge.inhibit_ipv4"] = "true"
    size = 2 ** (32 - PREFIX)
    count = subnet.num_addresses // size
    # Random, so that sidecars need not coordinate and a dead container's address is seldom reused.
    for index in secrets.SystemRandom().sample(range(count), min(count, _ATTEMPTS)):
        block = IPv4Network((subnet[index * size], PREFIX))
        pool = IPAMPool(subnet=str(block), gateway=str(block[-2 if own else 1]))
        try:
            api.create_network(
                name,
                driver="bridge",
                internal=True,
                check_duplicate=True,
                labels=labels,
                ipam=IPAMConfig(pool_configs=[pool]),
                options=options,
            )
        except docker.errors.APIError as error:
            if "overlap" not in str(error.explanation):
                raise
        else:
            if own:
                api.connect_container_to_network(own, name, ipv4_address=str(block[1]))
            return block
    raise RuntimeFault(f"No addresses are free in {subnet}. Choose another range with {_option()}.")


def exists(api: docker.APIClient, name: str) -> bool:
    try:
        return bool(api.inspect_network(name))
    except docker.errors.NotFound:
        return False


def remove_network(api: docker.APIClient, name: str) -> None:
    with contextlib.suppress(docker.errors.NotFound):
        # Only a sidecar that runs in a container can still be connected.
        for container in api.inspect_network(name)["Containers"] or {}:
            api.disconnect_container_from_network(container, name, force=True)
        api.remove_network(name)

"""What a download or a build that a site asked for may reach, and the error for a refused host."""

from collections.abc import Iterator
from contextlib import contextmanager

from selu_bridge.core.errors import BridgeError
from selu_bridge.egress.gateway import Gateway
from selu_bridge.egress.hosts import HostRule
from selu_bridge.egress.policy import Policy


def site_policy(private_hosts: tuple[HostRule, ...]) -> Policy:
    """Allows every public address, and the operator's private hosts."""
    return Policy(allowed=private_hosts, allows_any=True, private=private_hosts)


@contextmanager
def naming_refused_host(gateway: Gateway, sentence: str) -> Iterator[None]:
    """If the block fails after a host was refused, says `sentence` of that {host}, and a remedy."""
    with gateway.watch() as traffic:
        try:
            yield
        except BridgeError as error:
            if not traffic.refused:
                raise
            host = traffic.refused[0]
            remedy = f"The sidecar's operator can allow it with serve --private-host {host}."
            raise BridgeError(f"{sentence.format(host=host)} {remedy}") from error

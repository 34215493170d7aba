"""Pulls the images of a package that a site installs.

A site is trusted less than the operator. It cannot use the operator's registry logins or an image
that is only on this machine, and its pull changes no tag but its own.
"""

from collections.abc import Iterable, Sequence

import docker
from docker import auth
from docker.utils import parse_repository_tag

from selu_bridge.core.environment import is_offline
from selu_bridge.core.errors import BridgeError
from selu_bridge.core.limits import MIB, Limits
from selu_bridge.egress.addresses import is_public, resolve
from selu_bridge.egress.hosts import HostRule
from selu_bridge.images.base_image import ensure_base_image
from selu_bridge.images.builder import Say
from selu_bridge.manifests.capability import Capability
from selu_bridge.runtimes.base import RuntimeFault
from selu_bridge.runtimes.docker import engine
from selu_bridge.runtimes.docker.images import own_tag

# Must not be empty, or the SDK would look up the operator's login.
_NO_LOGIN = {"username": ""}


def pull_for_site(
    capabilities: Iterable[Capability], private_hosts: Sequence[HostRule], limits: Limits, say: Say
) -> None:
    with engine.connect() as api, engine.engine_faults():
        for capability in capabilities:
            pinned = pull_without_login(api, capability.manifest.image, private_hosts, limits, say)
            api.tag(pinned, *parse_repository_tag(own_tag(capability)))
    ensure_base_image(say)


def pull_without_login(
    api: docker.APIClient, name: str, private_hosts: Sequence[HostRule], limits: Limits, say: Say
) -> str:
    """Returns the image's name with its digest."""
    check_registry(name, private_hosts)
    say(f"Pulling {name}")
    pinned = _by_digest(api, name)
    _pull(api, name, pinned, limits, say)
    return pinned


def check_registry(image: str, private_hosts: Sequence[HostRule]) -> None:
    """Raises unless the image's registry is public or is one of `private_hosts`."""
    try:
        registry = HostRule.parse(auth.resolve_repository_name(image)[0])
    except (ValueError, docker.errors.DockerException) as error:
        raise BridgeError(f"{image!r} is not the name of an image: {error}.") from error
    if any(rule.matches(registry.host, registry.port or 443) for rule in private_hosts):
        return
    if is_offline():
        raise BridgeError(
            f"The sidecar is offline (SELU_BRIDGE_OFFLINE), so it cannot pull {image}."
        )
    try:
        addresses = resolve(registry.host)
    except OSError as error:
        raise BridgeError(f"Could not look up {registry.host}: {error.strerror}.") from error
    if not all(map(is_public, addresses)):
        raise BridgeError(
            f"The registry of {image} is not at a public address. The sidecar's operator can "
            f"allow it with serve --private-host {registry}."
        )


def _by_digest(api: docker.APIClient, name: str) -> str:
    try:
        digest = api.inspect_distribution(name, _NO_LOGIN)["Descriptor"]["digest"]
    except docker.errors.APIError as error:
        raise RuntimeFault(
            f"No registry offers the image {name} without a login: {error.explanation}. Only "
            "prebuilt images can be installed from a site. The sidecar's operator can build one "
            "with `selu-bridge install`."
        ) from error
    repository = parse_repository_tag(name.partition("@")[0])[0]
    return f"{repository}@{digest}"


def _pull(api: docker.APIClient, name: str, pinned: str, limits: Limits, say: Say) -> None:
    max_bytes = limits.max_image_mb * MIB
    too_large = BridgeError(f"{name} is over {limits.describe('max_image_mb', 'MB')}.")
    layers: dict[str, tuple[int, int]] = {}
    for event in api.pull(pinned, stream=True, decode=True, auth_config=_NO_LOGIN):
        if "error" in event:
            raise RuntimeFault(f"Could not pull {name}: {event['error']}")
        if event.get("status") == "Downloading":
            detail = event.get("progressDetail") or {}
            layers[event["id"]] = (detail.get("current", 0), detail.get("total", 0))
            done, total = (sum(sizes) for sizes in zip(*layers.values(), strict=True))
            if max(done, total) > max_bytes:
                raise too_large
            say(f"Pulling {name}: {done / MIB:,.0f} of {total / MIB:,.0f} MB")
    if api.inspect_image(pinned)["Size"] > max_bytes:
        api.remove_image(pinned)
        raise too_large

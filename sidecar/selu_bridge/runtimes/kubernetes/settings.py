"""The operator's settings for the Kubernetes runtime."""

from typing import Annotated, Self

from pydantic import BaseModel, BeforeValidator, IPvAnyAddress

from selu_bridge.core.environment import read_variables
from selu_bridge.runtimes.conventions import PROXY_PORT


def variable(setting: str) -> str:
    return f"SELU_BRIDGE_KUBERNETES_{setting.upper()}"


def _pairs(text: str) -> dict[str, str]:
    pairs = [pair.partition("=") for pair in text.split()]
    if not all(name and image for name, _, image in pairs):
        raise ValueError("Write ID=IMAGE for each capability, with spaces between them")
    return {name: image for name, _, image in pairs}


class Settings(BaseModel):
    """Each field is set by SELU_BRIDGE_KUBERNETES_<NAME>."""

    # Where pods reach this replica, and where they reach any replica's proxy.
    address: IPvAnyAddress
    proxy_address: IPvAnyAddress
    proxy_port: int = PROXY_PORT
    # Any image with Python 3.11 or newer: for the relay, the network probe and backups.
    helper_image: str
    namespace: str = "selu-bridge-capabilities"
    # Images by capability id, which replace those that the manifests name.
    images: Annotated[dict[str, str], BeforeValidator(_pairs)] = {}
    storage_class: str | None = None
    accept_open_network: bool = False

    @classmethod
    def from_environment(cls) -> Self:
        return read_variables(cls, variable, "See docs/kubernetes.md.")

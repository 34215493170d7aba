"""What the operator says of the cluster. Each is the variable SELU_BRIDGE_KUBERNETES_<NAME>."""

import os
from typing import Annotated, Self

from pydantic import BaseModel, BeforeValidator, IPvAnyAddress, ValidationError

from selu_bridge.errors import BridgeError
from selu_bridge.runtimes.docker.spec import PROXY_PORT


def variable(setting: str) -> str:
    return f"SELU_BRIDGE_KUBERNETES_{setting.upper()}"


def _pairs(text: str) -> dict[str, str]:
    pairs = [pair.partition("=") for pair in text.split()]
    if not all(name and image for name, _, image in pairs):
        raise ValueError("Write ID=IMAGE for each capability, with spaces between them")
    return {name: image for name, _, image in pairs}


class Settings(BaseModel):
    # Where pods reach this replica, and where they reach any replica's proxy.
    address: IPvAnyAddress
    proxy_address: IPvAnyAddress
    proxy_port: int = PROXY_PORT
    # Any with Python 3.11 or newer: for the relay, the network probe and backups.
    helper_image: str
    namespace: str = "selu-bridge-capabilities"
    # By a capability's id, in place of its manifest's.
    images: Annotated[dict[str, str], BeforeValidator(_pairs)] = {}
    storage_class: str | None = None
    accept_open_network: bool = False

    @classmethod
    def from_environment(cls) -> Self:
        given = {name: os.environ.get(variable(name), "").strip() for name in cls.model_fields}
        try:
            return cls.model_validate({name: value for name, value in given.items() if value})
        except ValidationError as error:
            first = error.errors()[0]
            name, cause = str(first["loc"][0]), first["msg"].removeprefix("Value error, ")
            fault = f"is {given[name]!r}. {cause}" if given[name] else "is not set"
            raise BridgeError(f"{variable(name)} {fault}. See docs/kubernetes.md.") from error

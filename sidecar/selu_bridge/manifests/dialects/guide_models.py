"""The keys of a manifest written from Selu's developer guide, which we call dialect M2."""

import re
from typing import Annotated, Any, Literal

from pydantic import BeforeValidator, Field
from pydantic_core import PydanticCustomError

from selu_bridge.manifests.models import Additions, Network, Text, ToolAdditions
from selu_bridge.manifests.parsing.sections import Section

_MEGABYTES = {"": 2**-20, "k": 2**-10, "m": 1, "g": 2**10}
_MEMORY = {
    prefix + end: size for prefix, size in _MEGABYTES.items() for end in ("", "i", "b", "ib")
}
_CORES = {"": 1, "m": 0.001}
_SECONDS = {"": 1, "ms": 0.001, "s": 1, "m": 60, "h": 3600}


def _quantity(units: dict[str, float], example: str) -> BeforeValidator:
    def convert(value: object) -> float:
        found = re.fullmatch(r"([0-9]{1,15}(?:\.[0-9]+)?|\.[0-9]+) *([a-z]*)", str(value).lower())
        if not found or found[2] not in units:
            raise PydanticCustomError("quantity", "Write it like {example}", {"example": example})
        return float(found[1]) * units[found[2]]

    return BeforeValidator(convert)


class Parameter(Section):
    """One parameter of a tool."""

    name: Text
    type: Literal["string", "number", "integer", "boolean", "object", "array"]
    description: str = ""
    required: bool = False
    default: Any = None
    enum: list[Any] | None = Field(None, min_length=1)


class GuideTool(Section):
    """A tool, with a list of parameters in place of a schema."""

    name: Text
    description: Text
    parameters: list[Parameter] = Field(default_factory=list, fail_fast=True)
    bridge: ToolAdditions = ToolAdditions()


class Variable(Section):
    """An environment variable, which becomes a credential of the site."""

    name: str = Field(pattern=r"^[A-Za-z_][A-Za-z0-9_]*$")
    required: bool = False
    description: str = ""


class GuideResources(Section):
    """A container's limits, converted to megabytes, cores and seconds."""

    memory: Annotated[float, _quantity(_MEMORY, "256Mi or 1Gi")] = 256
    cpu: Annotated[float, _quantity(_CORES, "0.5 or 500m")] = 0.5
    timeout: Annotated[float, Field(gt=0), _quantity(_SECONDS, "30s or 2m")] = 30
    # Ignored: volumes have the operator's limit.
    disk: Any = None


class GuideManifest(Section):
    """A whole manifest in dialect M2."""

    name: Text
    kind: Literal["tool", "environment"] = Field("tool", alias="class")
    display_name: Text | None = None
    description: Text | None = None
    version: Any = None
    # Read one by one, so that a broken tool holds back only itself.
    tools: list[Any]
    resources: GuideResources = GuideResources()
    env: list[Variable] = Field(default_factory=list, fail_fast=True)
    # Ignored: health is checked over gRPC.
    health: Any = None
    # The guide has neither of these keys, and says that egress is open.
    network: Network = Network(mode="any")
    bridge: Additions = Additions()

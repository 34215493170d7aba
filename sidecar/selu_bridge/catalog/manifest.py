"""The keys of manifest.yaml: Selu's own, and ours under `bridge`."""

from functools import cached_property
from typing import Annotated, Any, Literal

from pydantic import (
    BaseModel,
    ConfigDict,
    Field,
    NonNegativeInt,
    PositiveFloat,
    PositiveInt,
    StringConstraints,
    model_validator,
)

from selu_bridge.catalog.hosts import HostRule
from selu_bridge.jsontext import JsonObject

Text = Annotated[str, StringConstraints(strip_whitespace=True, min_length=1)]
Policy = Literal["allow", "ask", "block"]


class Section(BaseModel):
    # Unknown keys are kept so that they can be reported.
    model_config = ConfigDict(
        frozen=True, extra="allow", coerce_numbers_to_str=True, allow_inf_nan=False
    )

    @model_validator(mode="before")
    @classmethod
    def _empty_is_absent(cls, data: Any) -> Any:
        if isinstance(data, dict):
            return {key: value for key, value in data.items() if value is not None}
        return data


class ToolAdditions(Section):
    label: Text | None = None
    output_schema: JsonObject | None = None
    read_only: bool = False
    destructive: bool | None = None
    idempotent: bool | None = None
    permission: Text | None = None
    deduplicate_seconds: int = Field(0, ge=0, le=24 * 3600)
    background: bool = False


class ToolSpec(Section):
    name: Text
    description: Text
    input_schema: JsonObject
    recommended_policy: str | None = None
    requires_confirmation: bool = False
    terminal_on_success: bool = False
    bridge: ToolAdditions = ToolAdditions()

    @property
    def policy(self) -> Policy:
        match self.recommended_policy:
            case "allow" | "ask" | "block":
                return self.recommended_policy
            case _:
                return "ask" if self.requires_confirmation else "block"

    @property
    def annotations(self) -> dict[str, bool]:
        """Unstated means the worst, except that reading neither destroys nor accumulates."""
        marks = self.bridge
        return {
            "readonly": marks.read_only,
            "destructive": not marks.read_only if marks.destructive is None else marks.destructive,
            "idempotent": marks.read_only if marks.idempotent is None else marks.idempotent,
        }


class Network(Section):
    mode: Literal["none", "allowlist", "any"] = "none"
    hosts: list[Text] = Field(default_factory=list, fail_fast=True)


class Credential(Section):
    name: Text
    scope: Literal["user", "system"]
    required: bool = True
    credential_type: str = "secret"
    description: str = ""


class Resources(Section):
    # The floors are the least that a container engine accepts.
    max_memory_mb: int = Field(128, ge=6)
    max_cpu_fraction: float = Field(0.5, ge=0.01)
    max_cpu_seconds: PositiveFloat = 30
    pids_limit: PositiveInt = 64


class Cache(Section):
    enabled: bool = False


class Sharing(Section):
    mode: Literal["exclusive", "shared"] = "exclusive"
    max_concurrent: NonNegativeInt = 1
    idle_timeout_seconds: float | None = Field(None, ge=0)


class Hooks(Section):
    start: Text | None = None
    stop: Text | None = None


class Additions(Section):
    label: Text | None = None
    description: Text | None = None
    settings: JsonObject | None = None
    storage: bool = False
    caller: bool = False
    site_access: bool = False
    hooks: Hooks = Hooks()
    timeout_seconds: PositiveFloat | None = None
    command: list[str] | None = Field(None, min_length=1, fail_fast=True)


class Manifest(Section):
    id: Text
    kind: Literal["tool", "environment"] = Field("tool", alias="class")
    image: Text
    tool_source: Literal["manifest", "dynamic"] = "manifest"
    discovery_tool_name: Text = "list_tools"
    # Read one by one, so that a broken tool holds back only itself.
    tools: list[Any] = Field(default_factory=list)
    network: Network = Network()
    filesystem: Literal["none", "temp", "workspace"] = "none"
    credentials: list[Credential] = Field(default_factory=list, fail_fast=True)
    resources: Resources = Resources()
    cache: Cache = Cache()
    sharing: Sharing = Sharing()
    bridge: Additions = Additions()

    @property
    def is_shared(self) -> bool:
        return self.sharing.mode == "shared"

    @property
    def concurrency(self) -> int:
        """How many calls one container takes at a time."""
        if self.kind == "environment":
            return 1
        # Published servers have four worker threads.
        return max(self.sharing.max_concurrent, 1) if self.is_shared else 4

    @cached_property
    def requests(self) -> JsonObject:
        """What an administrator has to grant."""
        network = self.network
        listed = [str(HostRule.parse(host)) for host in network.hosts]
        return {
            "storage": self.bridge.storage,
            "caller": self.bridge.caller,
            "site_access": self.bridge.site_access,
            "any_host": network.mode == "any",
            "hosts": [] if network.mode == "none" else sorted(set(listed)),
        }

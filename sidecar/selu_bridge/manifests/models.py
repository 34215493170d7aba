"""The keys of manifest.yaml: Selu's own, and ours under `bridge`.

The classes' docstrings appear in the JSON Schema of `manifest_schema`.
"""

from functools import cached_property
from typing import Annotated, Any, Literal, get_args

from pydantic import Field, NonNegativeInt, PositiveFloat, PositiveInt, StringConstraints

from selu_bridge.core.jsontext import JsonObject
from selu_bridge.egress.hosts import HostRule
from selu_bridge.manifests.parsing.sections import Section
from selu_bridge.manifests.views import Label, View

Text = Annotated[str, StringConstraints(strip_whitespace=True, min_length=1)]
Policy = Literal["allow", "ask", "block"]
SiteHook = Literal["check_settings", "export_user", "erase_user"]


class ToolAdditions(Section):
    """What Selu Bridge adds to a tool's definition."""

    label: Text | None = None
    activity: Label | None = None
    output_schema: JsonObject | None = None
    read_only: bool = False
    destructive: bool | None = None
    idempotent: bool | None = None
    permission: Text | None = None
    deduplicate_seconds: int = Field(0, ge=0, le=24 * 3600)
    background: bool = False
    prepare: Text | None = None
    attachments: bool = False
    digest: Text | None = None


class ToolSpec(Section):
    """A tool that agents can call."""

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
    def is_declared_to_write(self) -> bool:
        """Whether the manifest says so, and it is not merely the default."""
        marks = self.bridge
        has_marks = marks.model_fields_set & {"read_only", "destructive", "prepare"}
        return not marks.read_only and bool(has_marks)

    @property
    def annotations(self) -> dict[str, bool]:
        """The tool's hints. By default, one that writes is destructive and not idempotent."""
        marks = self.bridge
        return {
            "readonly": marks.read_only,
            "destructive": not marks.read_only if marks.destructive is None else marks.destructive,
            "idempotent": marks.read_only if marks.idempotent is None else marks.idempotent,
        }


class Network(Section):
    """The hosts that the capability asks to reach."""

    mode: Literal["none", "allowlist", "any"] = "none"
    hosts: list[Text] = Field(default_factory=list, fail_fast=True)


class Credential(Section):
    """A secret that the capability needs from each user, or from the site."""

    name: Text
    scope: Literal["user", "system"]
    required: bool = True
    credential_type: str = "secret"
    description: str = ""


class Resources(Section):
    """The limits on one container."""

    # The minimums are the least that a container engine accepts.
    max_memory_mb: int = Field(128, ge=6)
    max_cpu_fraction: float = Field(0.5, ge=0.01)
    max_cpu_seconds: PositiveFloat = 30
    pids_limit: PositiveInt = 64


class Cache(Section):
    """Whether an environment gets a cache volume."""

    enabled: bool = False


class Sharing(Section):
    """Whether users share one container, and how long a container may idle."""

    mode: Literal["exclusive", "shared"] = "exclusive"
    max_concurrent: NonNegativeInt = 1
    idle_timeout_seconds: float | None = Field(None, ge=0)


class Hooks(Section):
    """Functions that are no abilities. `start` and `stop` are only for an environment."""

    start: Text | None = None
    stop: Text | None = None
    check_settings: Text | None = None
    export_user: Text | None = None
    erase_user: Text | None = None

    @property
    def of_site(self) -> dict[SiteHook, str]:
        """The names of those that a site has run, by their keys."""
        return {key: name for key in get_args(SiteHook) if (name := getattr(self, key))}

    @property
    def names(self) -> set[str]:
        return {*self.of_site.values(), *filter(None, (self.start, self.stop))}


class Additions(Section):
    """What Selu Bridge adds to a capability's manifest."""

    label: Text | None = None
    description: Text | None = None
    settings: JsonObject | None = None
    storage: bool = False
    caller: bool = False
    site_access: bool = False
    notify: bool = False
    locale: bool = False
    hooks: Hooks = Hooks()
    views: list[View] = Field(default_factory=list, max_length=10, fail_fast=True)
    timeout_seconds: PositiveFloat | None = None
    command: list[str] | None = Field(None, min_length=1, fail_fast=True)
    protocol: Literal["grpc", "mcp"] = "grpc"
    entrypoint: list[str] | None = Field(None, min_length=1, fail_fast=True)
    args: list[str] = Field(default_factory=list, fail_fast=True)


class Manifest(Section):
    """A capability: its image, its tools and what it needs to run."""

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
    def is_mcp(self) -> bool:
        return self.bridge.protocol == "mcp"

    @cached_property
    def personal_names(self) -> set[str]:
        """The names in its config whose values differ from user to user."""
        names = {one.name for one in self.credentials if one.scope == "user"}
        names |= {"WP_USER_ID"} if self.bridge.caller else set()
        return names | ({"WP_LOCALE"} if self.bridge.locale else set())

    @property
    def concurrency(self) -> int:
        """How many calls one container takes at a time."""
        if self.kind == "environment":
            return 1
        # Selu's published capabilities have four worker threads.
        return max(self.sharing.max_concurrent, 1) if self.is_shared else 4

    @cached_property
    def requests(self) -> JsonObject:
        """The permissions that the capability asks an administrator to grant."""
        network = self.network
        listed = [str(HostRule.parse(host)) for host in network.hosts]
        return {
            "storage": self.bridge.storage,
            "caller": self.bridge.caller,
            "site_access": self.bridge.site_access,
            "any_host": network.mode == "any",
            "hosts": [] if network.mode == "none" else sorted(set(listed)),
            # Only if it is asked for, because the requests are pinned.
            **({"notify": True} if self.bridge.notify else {}),
        }


class _ManifestWithTools(Manifest):
    tools: list[ToolSpec] = Field(default_factory=list)


def manifest_schema() -> JsonObject:
    schema = _ManifestWithTools.model_json_schema()
    for section in (schema, *schema["$defs"].values()):
        # The loader only warns of an unknown key. An editor should flag it as a likely typo.
        section |= {"additionalProperties": False, "patternProperties": {"^x-": {}}}
    dialect = {"$schema": "https://json-schema.org/draft/2020-12/schema"}
    return dialect | schema | {"title": "Selu capability manifest"}

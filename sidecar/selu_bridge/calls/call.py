"""A call in progress."""

from collections.abc import Callable
from dataclasses import dataclass, field
from functools import cached_property

from selu_bridge.calls.checks import lacking_grants
from selu_bridge.calls.hooks import Hook
from selu_bridge.calls.open_calls import OpenCall
from selu_bridge.calls.request import CallRequest, Grants
from selu_bridge.catalog.installed import Installed
from selu_bridge.core.jsontext import JsonObject
from selu_bridge.core.masking import Mask
from selu_bridge.core.shares import Person
from selu_bridge.manifests.capability import Tool


@dataclass
class Call:
    """Runs a tool or a hook, or with neither, lists a dynamic capability's tools.

    `meta` and `notices` collect what is returned beside its result.
    """

    tenant: str
    installed: Installed
    request: CallRequest
    arguments: bytes
    tool: Tool | None
    meta: JsonObject = field(default_factory=dict)
    # Runs in place of the tool, which `prepare` has too.
    hook: Hook | None = None
    mask: Mask = field(default_factory=lambda: Mask(()))
    notices: list[str] = field(default_factory=list)
    # None for the sidecar's own calls, which nobody can cancel.
    entry: OpenCall | None = None
    # For a background call: runs once it has passed the checks and the queue has room.
    on_accepted: Callable[[], None] | None = None

    @cached_property
    def person(self) -> Person:
        return Person(self.tenant, self.request.site, self.request.person)

    @cached_property
    def grants(self) -> Grants:
        return self.request.grants_for(self.installed.capability.manifest)

    @property
    def function(self) -> str:
        """What the container is asked to run."""
        if self.hook:
            return self.hook.name
        manifest = self.installed.capability.manifest
        return self.tool.spec.name if self.tool else manifest.discovery_tool_name

    @property
    def writes(self) -> bool:
        return self.hook is None and self.tool is not None and not self.tool.spec.bridge.read_only

    @property
    def is_listing(self) -> bool:
        return self.tool is None and self.hook is None

    @cached_property
    def is_temporary(self) -> bool:
        """Whether it gets a container of its own, which has no volumes and ends with the call."""
        capability, hook = self.installed.capability, self.hook
        if hook is None or hook.gets_credentials:
            return self.is_listing
        # The usual container would have the credentials in its environment.
        has_secrets = capability.credentials_in_environment and capability.manifest.credentials
        # Settings can be entered before anything is granted.
        is_early = hook.kind == "check_settings" and lacking_grants(capability, self.grants)
        return bool(has_secrets or is_early)

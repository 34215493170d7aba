"""What is to be started, and for whom."""

import uuid
from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from typing import Literal

from selu_bridge.catalog.records import Capability
from selu_bridge.egress.policy import Policy
from selu_bridge.jsontext import digest

VolumeKind = Literal["storage", "workspace", "cache"]


@dataclass(frozen=True)
class Owner:
    """Whom a container serves. No container is ever shared between two owners."""

    tenant: str
    site: str
    installation: str
    # Both None for a container that all of the site's users share.
    user: str | None = None
    session: str | None = None

    @property
    def key(self) -> str:
        return digest(self.tenant, self.site, self.installation, self.user, self.session)[:20]

    @property
    def whole_site(self) -> "Owner":
        return Owner(self.tenant, self.site, self.installation)

    @property
    def nobody_yet(self) -> "Owner":
        """The owner of the site's spare. No caller's names can be empty."""
        return Owner(self.tenant, self.site, self.installation, "", "")


@dataclass(frozen=True)
class Volume:
    kind: VolumeKind
    # Stored data is found by this name, so its making must never change.
    name: str
    path: str
    # Holds the path in the capability's environment.
    variable: str


@dataclass(frozen=True)
class Launch:
    capability: Capability
    owner: Owner
    # Never a tag, which could have moved since its definition was accepted.
    image_id: str
    policy: Policy = field(default_factory=Policy)
    # The site's credentials, for a capability that reads them from its environment.
    secrets: Mapping[str, str] = field(default_factory=dict, repr=False)
    # One that only lists its tools, and so gets no volume and no hook.
    is_throwaway: bool = False
    # Set for one that is started ahead of its user. It stands in for their session's id.
    spare_id: str | None = None

    @property
    def may_have_spare(self) -> bool:
        """Whether it is one user's own, and yet starts with nothing of theirs."""
        return self.owner.session is not None and not self.is_throwaway and not self.volumes

    def spare(self) -> "Launch":
        return replace(self, owner=self.owner.nobody_yet, spare_id=str(uuid.uuid4()))

    @property
    def volumes(self) -> list[Volume]:
        manifest, owner = self.capability.manifest, self.owner
        volumes = []
        if manifest.bridge.storage:
            volumes.append(self._volume("storage", "/data", "SELU_BRIDGE_DATA"))
        if manifest.cache.enabled:
            volumes.append(self._volume("cache", "/cache", "SELU_BRIDGE_CACHE", owner.user))
        if manifest.filesystem == "workspace":
            whose = (owner.user, owner.session)
            volumes.append(self._volume("workspace", "/workspace", "SELU_WORKSPACE_ROOT", *whose))
        return [] if self.is_throwaway else volumes

    def _volume(self, kind: VolumeKind, path: str, variable: str, *whose: str | None) -> Volume:
        key = digest(self.owner.tenant, self.owner.site, *whose)[:20]
        name = f"selu-bridge-{self.capability.slug}-{self.owner.installation}-{kind}-{key}"
        return Volume(kind, name, path, variable)

    @property
    def environment(self) -> dict[str, str]:
        session = self.spare_id or self.owner.session
        audience = {"SELU_SHARED": "true"} if session is None else {"SELU_SESSION_ID": session}
        return {**self.secrets, "SELU_CAPABILITY_ID": self.capability.id, **audience}

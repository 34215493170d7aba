"""Describes a container to be started: its capability, its owner and its volumes."""

import re
import uuid
from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from typing import Literal

from selu_bridge.core.jsontext import digest
from selu_bridge.core.names import FILES_FOLDER
from selu_bridge.core.shares import Person
from selu_bridge.egress.policy import Policy
from selu_bridge.manifests.capability import Capability
from selu_bridge.runtimes.conventions import FILES_VARIABLE

VolumeKind = Literal["storage", "workspace", "cache"]
_VARIABLE = re.compile(r"\$\{(\w+)\}")


@dataclass(frozen=True)
class Owner:
    """The site, or the user's session, that a container serves. Owners never share a container."""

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
    def person(self) -> Person | None:
        """None for a shared container or a spare."""
        return Person(self.tenant, self.site, self.user) if self.user else None

    @property
    def whole_site(self) -> "Owner":
        return Owner(self.tenant, self.site, self.installation)

    @property
    def spare_owner(self) -> "Owner":
        """The owner of the site's spare container. No real user or session has an empty name."""
        return Owner(self.tenant, self.site, self.installation, "", "")


@dataclass(frozen=True)
class Volume:
    """Persistent storage that is mounted into a container."""

    kind: VolumeKind
    # Stored data is found by this name, so the way it is derived must never change.
    name: str
    path: str
    # The environment variable that tells the capability the path.
    variable: str


@dataclass(frozen=True)
class Launch:
    """Everything that a runtime needs to start one container."""

    capability: Capability
    owner: Owner
    # An id and never a tag, which could have moved since the definition was accepted.
    image_id: str
    policy: Policy = field(default_factory=Policy)
    # The credentials and settings that the capability reads from its environment.
    config: Mapping[str, str] = field(default_factory=dict, repr=False)
    # It serves one request, such as for its tools, so it gets no volumes and no start or stop hook.
    is_temporary: bool = False
    # Set for a spare, which starts before its user is known. It replaces the session id.
    spare_id: str | None = None

    @property
    def may_have_spare(self) -> bool:
        """Whether it can be started in advance: it is per-user, but gets nothing of the user's."""
        return self.owner.session is not None and not self.is_temporary and not self.is_personal

    @property
    def is_personal(self) -> bool:
        """Whether it starts with something of its owner's: a volume, or a value of a user."""
        return bool(self.volumes or self.capability.manifest.personal_names & self.config.keys())

    @property
    def secrets(self) -> list[str]:
        declared = self.capability.manifest.credentials
        return [self.config[one.name] for one in declared if one.name in self.config]

    @property
    def arguments(self) -> list[str]:
        """`bridge.args`, with the value of each credential or setting that they name."""
        manifest = self.capability.manifest
        declared = [one.name for one in manifest.credentials]
        declared += self.capability.settings.schema["properties"]
        values = dict.fromkeys(declared, "") | dict(self.config)
        return [
            _VARIABLE.sub(lambda found: values.get(found[1], found[0]), argument)
            for argument in manifest.bridge.args
        ]

    @property
    def files_megabytes(self) -> int:
        """The size of an MCP server's folder for files. They are in memory, so half is left."""
        return self.capability.manifest.resources.max_memory_mb // 2

    @property
    def helper_megabytes(self) -> int:
        """The memory of an MCP server's helper. The attachments that it writes count as its own."""
        return 64 + self.files_megabytes

    def spare(self) -> "Launch":
        return replace(self, owner=self.owner.spare_owner, spare_id=str(uuid.uuid4()))

    @property
    def volumes(self) -> list[Volume]:
        manifest, owner = self.capability.manifest, self.owner
        volumes = []
        if manifest.bridge.storage:
            volumes.append(self._volume("storage", "/data", "SELU_BRIDGE_DATA"))
        if manifest.cache.enabled:
            volumes.append(self._volume("cache", "/cache", "SELU_BRIDGE_CACHE", owner.user))
        if manifest.filesystem == "workspace":
            scope = (owner.user, owner.session)
            volumes.append(self._volume("workspace", "/workspace", "SELU_WORKSPACE_ROOT", *scope))
        return [] if self.is_temporary else volumes

    def _volume(self, kind: VolumeKind, path: str, variable: str, *scope: str | None) -> Volume:
        key = digest(self.owner.tenant, self.owner.site, *scope)[:20]
        name = f"selu-bridge-{self.capability.slug}-{self.owner.installation}-{kind}-{key}"
        return Volume(kind, name, path, variable)

    @property
    def metadata(self) -> dict[str, str]:
        """Names its capability and owner, for Docker's labels and Kubernetes' annotations."""
        return {
            "selu-bridge.capability": self.capability.id,
            "selu-bridge.tenant": self.owner.tenant,
            "selu-bridge.site": self.owner.site,
        }

    @property
    def environment(self) -> dict[str, str]:
        session = self.spare_id or self.owner.session
        sharing = {"SELU_SHARED": "true"} if session is None else {"SELU_SESSION_ID": session}
        # Some servers list a set in a description, whose order would differ at each start.
        same_order = {"PYTHONHASHSEED": "0"} if self.capability.manifest.is_mcp else {}
        return {**self.config, **same_order, "SELU_CAPABILITY_ID": self.capability.id, **sharing}

    @property
    def container_environment(self) -> dict[str, str]:
        paths = {volume.variable: volume.path for volume in self.volumes}
        if self.capability.manifest.is_mcp:
            paths[FILES_VARIABLE] = FILES_FOLDER
        return {"HOME": "/tmp", **self.environment, **paths}  # noqa: S108 - the container's own

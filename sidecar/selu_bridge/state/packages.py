"""The list of installed packages, packages.json."""

import re
from pathlib import Path
from typing import Literal

from pydantic import BaseModel, Field

from selu_bridge.core.jsontext import digest

_HEX = r"^[0-9a-f]{16}$"


class Origin(BaseModel):
    """The site that installed a package."""

    tenant: str
    site: str
    site_url: str


class Version(BaseModel, frozen=True):
    """What one install or update put into the state folder."""

    number: int
    # None if it was installed before versions had dates.
    installed_at: int | None
    revision: str = Field(pattern=_HEX)
    source: str
    fingerprint: str
    capabilities: tuple[str, ...]


class Package(BaseModel):
    """One installed package with its newest version, or a removed one whose data was kept."""

    name: str
    # Created at install and kept by updates. Its capabilities' installation ids derive from it.
    key: str = Field(pattern=_HEX)
    # The name of the folder with its current files. None once the package is removed.
    revision: str | None = Field(pattern=_HEX)
    source: str
    # A hash of its files.
    fingerprint: str
    capabilities: list[str]
    # Capabilities that an update dropped. Their data still belongs to the package.
    former_capabilities: list[str] = Field(default_factory=list)
    # Whether it was ever installed for a container engine, which may then hold its volumes.
    has_images: bool = False
    # Only these are pulled again by an update. Any other may have been built on this machine.
    pulled_images: list[str] = Field(default_factory=list)
    # None if the operator installed it. Such a package is served to every tenant.
    installed_by: Origin | None = None
    number: int = 1
    installed_at: int | None = None
    # A withdrawn version's number is never used again.
    highest_number: int = 1
    # The older versions that are kept, oldest first.
    earlier: list[Version] = Field(default_factory=list)

    @property
    def versions(self) -> list[Version]:
        """Oldest first. A removed package has none."""
        newest = self.model_dump(include=set(Version.model_fields))
        return [*self.earlier, Version(**newest)] if self.revision else []

    def with_versions(self, versions: list[Version]) -> "Package":
        *earlier, newest = versions
        known = dict.fromkeys((*self.capabilities, *self.former_capabilities))
        former = [name for name in known if name not in newest.capabilities]
        changes = newest.model_dump() | {"earlier": earlier, "former_capabilities": former}
        return Package.model_validate(self.model_dump() | changes)

    @property
    def tenant(self) -> str | None:
        return self.installed_by.tenant if self.installed_by else None

    @property
    def handle(self) -> str:
        """Its name in commands. A removed package gets a suffix, which frees the plain name."""
        name = f"{self.tenant}/{self.name}" if self.tenant else self.name
        return name if self.revision else f"{name}@{self.key[:6]}"

    @property
    def installations(self) -> list[str]:
        ids = (*self.capabilities, *self.former_capabilities)
        return [package_installation(self.key, capability_id) for capability_id in ids]


class PackageList(BaseModel):
    """The content of packages.json."""

    format: Literal[1]
    packages: list[Package]


def package_installation(key: str, capability_id: str) -> str:
    return digest(key, capability_id)[:16]


def installed_revision(folder: Path) -> Path | None:
    """Returns the package revision that contains `folder`, in any state folder, or None."""
    for path in (*reversed(folder.parents), folder):
        has_hex_names = re.fullmatch(_HEX, path.name) and re.fullmatch(_HEX, path.parent.name)
        if has_hex_names and path.parents[1].name == "packages":
            return path
    return None

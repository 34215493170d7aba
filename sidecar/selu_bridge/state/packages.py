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


class Package(BaseModel):
    """One installed package, or a removed one whose data was kept."""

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

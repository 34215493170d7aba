"""Reads the operator's folders and the installed packages into capabilities that can be served."""

import asyncio
from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import NamedTuple

from selu_bridge.catalog.installed import Installed
from selu_bridge.core.environment import EXAMPLES
from selu_bridge.core.limits import Limits
from selu_bridge.manifests.capability import Capability
from selu_bridge.manifests.loader import load_catalog
from selu_bridge.manifests.parsing.problems import Problem
from selu_bridge.runtimes.base import Runtime
from selu_bridge.state.folder import State
from selu_bridge.state.packages import Version, installed_revision


class KeptVersion(NamedTuple):
    """One version of an installed package."""

    folder: Path
    version: Version
    is_newest: bool


@dataclass
class Loaded:
    """What was read for the operator, or for one tenant."""

    packages: list[KeptVersion] = field(default_factory=list)
    installed: dict[str, Installed] = field(default_factory=dict)
    problems: list[Problem] = field(default_factory=list)
    # The packages' older versions, by capability id.
    earlier: dict[str, list[Installed]] = field(default_factory=dict)


@dataclass
class Loader:
    """Gives each capability its installation, its image and its version."""

    state: State
    runtime: Runtime
    limits: Limits

    def list_packages(self) -> dict[str | None, list[KeptVersion]]:
        """By tenant, with the operator's under None. It blocks on the disk."""
        packages: dict[str | None, list[KeptVersion]] = {}
        for package in self.state.packages():
            # What a site installed never runs without isolation.
            for version in [] if package.tenant and self.runtime.warning else package.versions:
                folder = self.state.folder_of(package, version)
                kept = KeptVersion(folder, version, version.number == package.number)
                packages.setdefault(package.tenant, []).append(kept)
        return packages

    async def load(self, folders: Sequence[Path], packages: list[KeptVersion]) -> Loaded:
        """Raises if the runtime is out of reach, so that nothing changes."""
        newest = [kept.folder for kept in packages if kept.is_newest]
        loaded = await self._read([*folders, *newest], packages)
        for folder in (kept.folder for kept in packages if not kept.is_newest):
            for name, one in (await self._read([folder], packages)).installed.items():
                loaded.earlier.setdefault(name, []).append(one)
        return loaded

    async def _read(self, folders: list[Path], packages: list[KeptVersion]) -> Loaded:
        catalog = await asyncio.to_thread(load_catalog, folders, self.limits)
        loaded = Loaded(packages, {}, catalog.problems)
        versions: dict[Path | None, Version] = {kept.folder: kept.version for kept in packages}
        for name, capability in catalog.capabilities.items():
            image_id = await self.runtime.image_id(capability)
            installation, notes = await asyncio.to_thread(self._identify, capability)
            unmet = await self.runtime.unmet_needs(capability, image_id)
            version = versions.get(installed_revision(capability.folder))
            loaded.installed[name] = Installed(
                capability, installation, image_id, unmet, (), version
            )
            file = str(capability.file)
            loaded.problems += [Problem("warning", file, 1, note) for note in notes + unmet]
        return loaded

    def _identify(self, capability: Capability) -> tuple[str, list[str]]:
        """The installation id, and warnings about data that belongs to other folders."""
        is_example = capability.folder.resolve().parent == EXAMPLES
        origin = "example" if is_example else str(capability.folder)
        notes = [
            f"{capability.id} also has data from {other}, which this folder does not get. If it "
            f"was only moved, give that entry the new path in {self.state.installations_file}; "
            "if not, delete the entry."
            for other in self.state.other_origins(capability.id, origin)
        ]
        return self.state.installation(capability.id, origin), notes

"""Reads the capabilities in a package's folder, and rejects a package that has errors."""

from dataclasses import dataclass
from pathlib import Path

from selu_bridge.core import names
from selu_bridge.core.errors import BridgeError
from selu_bridge.core.limits import Limits
from selu_bridge.manifests.agent_file import read_agent
from selu_bridge.manifests.capability import Capability
from selu_bridge.manifests.loader import find_manifests, in_package, load_catalog


@dataclass(frozen=True)
class Contents:
    """A valid package's name and capabilities, with the warnings about its manifests."""

    name: str
    capabilities: list[Capability]
    warnings: list[str]


def read_contents(folder: Path, source: str, limits: Limits) -> Contents:
    """Loads the package in `folder`, our copy. Messages name its files as they are in `source`."""
    if not in_package(folder):
        inner = sorted({file.relative_to(folder).parts[0] for file in find_manifests(folder)})
        raise BridgeError(
            f"{source} is a folder of packages: {', '.join(inner)}. Install them one by one."
            if inner
            else f"{source} holds no manifest.yaml, neither at its top nor in capabilities/*/."
        )
    catalog = load_catalog([folder], limits)
    problems = [str(problem).replace(str(folder), source) for problem in catalog.problems]
    if catalog.has_errors:
        raise BridgeError("\n".join(["The package has errors.", *problems]))
    capabilities = list(catalog.capabilities.values())
    stated = read_agent(folder, limits, []).id
    name = names.slug(stated) if names.is_usable(stated) else capabilities[0].slug
    return Contents(name, capabilities, problems)

"""Loads the capabilities that each tenant is served, and each site's discovered tools."""

import asyncio
import json
import logging
from collections.abc import Callable, Sequence
from dataclasses import asdict, replace
from pathlib import Path

from selu_bridge.catalog.installed import Installed
from selu_bridge.core.environment import EXAMPLES, VERSION
from selu_bridge.core.errors import BridgeError, CallError
from selu_bridge.core.files import write_privately
from selu_bridge.core.jsontext import JsonObject, digest, preview
from selu_bridge.core.limits import Limits
from selu_bridge.manifests.capability import Capability
from selu_bridge.manifests.discovered_tools import with_discovered_tools
from selu_bridge.manifests.loader import load_catalog
from selu_bridge.manifests.parsing.problems import Problem
from selu_bridge.runtimes.base import Instance, Runtime
from selu_bridge.runtimes.launch import Launch
from selu_bridge.state.folder import State

log = logging.getLogger(__name__)


def _differ(one: Capability, other: Capability) -> bool:
    """Runs at each call, so it tries identity before the slow comparison of every tool."""
    is_same = one.manifest is other.manifest
    return not is_same and (one.file != other.file or one.manifest != other.manifest)


class Registry:
    """The loaded capabilities, from the operator's folders and the installed packages."""

    def __init__(
        self, folders: Sequence[Path], state: State, runtime: Runtime, limits: Limits
    ) -> None:
        # The operator's capabilities, which every tenant is served.
        self.installed: dict[str, Installed] = {}
        self._problems: list[Problem] = []
        # For each tenant that has installed packages: those with the operator's, and its problems.
        self._by_tenant: dict[str, tuple[dict[str, Installed], list[Problem]]] = {}
        self._with_discovered: dict[tuple[str, str, str], Installed] = {}
        self._generation: object = None
        self._folders = folders
        self._state = state
        self._runtime = runtime
        self._limits = limits
        self._reloading = asyncio.Lock()

    @property
    def is_stale(self) -> bool:
        """Whether a package was installed, updated or removed since the last reload."""
        return self._state.generation() != self._generation

    def of(self, tenant: str) -> dict[str, Installed]:
        """The tenant's capabilities by id. Two tenants can have different ones with one id."""
        return self._by_tenant[tenant][0] if tenant in self._by_tenant else self.installed

    def is_outdated(self, launch: Launch, instance: Instance | None) -> bool:
        """Whether the capability was removed, changed or rebuilt since this launch."""
        current = self.of(launch.owner.tenant).get(launch.capability.id)
        return (
            current is None
            or current.installation != launch.owner.installation
            or _differ(current.capability, launch.capability)
            or (instance is not None and instance.image_id != current.image_id)
        )

    async def find(self, tenant: str, site: str, capability_id: str) -> Installed:
        installed = self.of(tenant).get(capability_id)
        if installed is None:
            raise CallError(
                "unknown_tool",
                f"The sidecar has no capability {preview(capability_id)}. It may have been "
                "removed, or its manifest may be broken; a sync shows which.",
            )
        return await self._for_site(tenant, site, installed)

    async def reload(self) -> None:
        """Reads the folders again. If the runtime is out of reach, nothing changes."""
        async with self._reloading:
            generation = self._state.generation()
            packages = await asyncio.to_thread(self._state.package_folders_by_tenant)
            installed, problems = await self._load([*self._folders, *packages.get(None, [])], {})
            # What a site installed never runs without isolation.
            tenants = [] if self._runtime.warning else [tenant for tenant in packages if tenant]
            own = {tenant: await self._load(packages[tenant], installed) for tenant in tenants}
            for problem in problems:
                if problem not in self._problems:
                    log.warning("%s", problem)
            self.installed, self._problems, self._with_discovered = installed, problems, {}
            self._by_tenant, self._generation = own, generation

    async def _load(
        self, folders: Sequence[Path], first: dict[str, Installed]
    ) -> tuple[dict[str, Installed], list[Problem]]:
        """Loads the folders on top of `first`, which wins where an id is in both."""
        catalog = await asyncio.to_thread(load_catalog, folders, self._limits)
        installed, problems = dict(first), catalog.problems
        taken = {one.capability.slug for one in first.values()}
        for capability in catalog.capabilities.values():
            if capability.slug in taken:
                notes = [f"{capability.id} is not served: the operator serves one with that id."]
            else:
                image_id = await self._runtime.image_id(capability)
                installation, notes = await asyncio.to_thread(self._identify, capability)
                unmet = await self._runtime.unmet_needs(capability, image_id)
                notes += unmet
                installed[capability.id] = Installed(capability, installation, image_id, unmet)
            problems += [Problem("warning", str(capability.file), 1, note) for note in notes]
        return installed, problems

    def _identify(self, capability: Capability) -> tuple[str, list[str]]:
        """The installation id, and warnings about data that belongs to other folders."""
        is_example = capability.folder.resolve().parent == EXAMPLES
        origin = "example" if is_example else str(capability.folder)
        notes = [
            f"{capability.id} also has data from {other}, which this folder does not get. If it "
            f"was only moved, give that entry the new path in {self._state.installations_file}; "
            "if not, delete the entry."
            for other in self._state.other_origins(capability.id, origin)
        ]
        return self._state.installation(capability.id, origin), notes

    async def save_discovered(
        self, tenant: str, site: str, installed: Installed, answer: object
    ) -> None:
        """Stores a site's list of dynamic tools. If it is invalid, raises and keeps the old one."""
        key = (tenant, site, installed.installation)

        def store() -> None:
            with_discovered_tools(installed.capability, answer, self._limits)
            self._list_file(key).parent.mkdir(exist_ok=True)
            write_privately(self._list_file(key), json.dumps(answer))

        await asyncio.to_thread(store)
        self._with_discovered.pop(key, None)

    async def _for_site(self, tenant: str, site: str, installed: Installed) -> Installed:
        if not installed.is_dynamic:
            return installed
        key, known = (tenant, site, installed.installation), self._with_discovered
        if key not in known:
            known[key] = await asyncio.to_thread(
                self._add_discovered, installed, self._list_file(key)
            )
        return known[key]

    def _add_discovered(self, installed: Installed, file: Path) -> Installed:
        try:
            answer = json.loads(file.read_bytes())
            capability, problems = with_discovered_tools(installed.capability, answer, self._limits)
        except (FileNotFoundError, ValueError, BridgeError):
            return installed
        return replace(installed, capability=capability, problems=problems)

    def _list_file(self, key: tuple[str, str, str]) -> Path:
        return self._state.folder / "discovered" / f"{key[2]}-{digest(*key)[:20]}.json"

    async def to_json(
        self,
        tenant: str,
        site: str,
        describe: Callable[[Installed], JsonObject],
        more: list[Problem],
    ) -> JsonObject:
        served = [await self._for_site(tenant, site, i) for i in list(self.of(tenant).values())]
        _, tenants_problems = self._by_tenant.get(tenant, ({}, []))
        problems = [*self._problems, *tenants_problems, *more]
        problems += [problem for one in served for problem in one.problems]
        warning = self._runtime.warning
        return {
            "version": VERSION,
            "runtime": {"name": self._runtime.name, "isolated": not warning, "warning": warning},
            "capabilities": await asyncio.to_thread(lambda: list(map(describe, served))),
            "problems": [asdict(problem) for problem in problems],
        }

"""Loads the capabilities that each tenant is served, and each site's discovered tools."""

import asyncio
import json
import logging
from collections import defaultdict
from collections.abc import Callable, Sequence
from dataclasses import asdict, dataclass, field, replace
from pathlib import Path

from selu_bridge.catalog.installed import Installed
from selu_bridge.catalog.pins import of_capability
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


def _is_unchanged(old: Installed | None, new: Installed) -> bool:
    return (
        old is not None
        and (old.installation, old.unmet) == (new.installation, new.unmet)
        and not _differ(old.capability, new.capability)
        and of_capability(old.capability, old.image_id)
        == of_capability(new.capability, new.image_id)
    )


@dataclass
class _Loaded:
    """What was read for the operator, or for one tenant."""

    packages: list[Path] = field(default_factory=list)
    installed: dict[str, Installed] = field(default_factory=dict)
    problems: list[Problem] = field(default_factory=list)


class Registry:
    """The loaded capabilities, from the operator's folders and the installed packages."""

    def __init__(
        self, folders: Sequence[Path], state: State, runtime: Runtime, limits: Limits
    ) -> None:
        # By tenant. Under None are the operator's, which every tenant is served.
        self._loaded: dict[str | None, _Loaded] = {None: _Loaded()}
        self._packages: dict[str | None, list[Path]] = {}
        self._served: dict[str, _Loaded] = {}
        self._changes: set[str] = set()
        self._with_discovered: dict[tuple[str, str, str], Installed] = {}
        # MCP servers that may have changed a tool, so that the site's next sync asks them.
        self._doubted: set[tuple[str, str, str]] = set()
        self._generation: object = None
        self._folders = folders
        self._state = state
        self._runtime = runtime
        self._limits = limits
        self._listing = asyncio.Lock()
        self._loading: dict[str | None, asyncio.Lock] = defaultdict(asyncio.Lock)

    @property
    def installed(self) -> dict[str, Installed]:
        """The operator's capabilities."""
        return self._loaded[None].installed

    @property
    def tenants(self) -> set[str]:
        """Those that have packages, or had some."""
        return {tenant for tenant in (*self._packages, *self._loaded) if tenant}

    def is_stale(self, tenant: str | None) -> bool:
        """Whether a package of the tenant or the operator may have changed since it was read."""
        is_listed = self._state.generation() == self._generation
        return not is_listed or self._has_other_packages(None) or self._has_other_packages(tenant)

    def take_changes(self) -> set[str]:
        """The installations that were changed or rebuilt since the last time it was asked."""
        changes, self._changes = self._changes, set()
        return changes

    def of(self, tenant: str) -> dict[str, Installed]:
        """The tenant's capabilities by id. Two tenants can have different ones with one id."""
        return self._served_to(tenant).installed

    def _served_to(self, tenant: str) -> _Loaded:
        """The operator's capabilities and the tenant's own. The former win where ids clash."""
        operators, own = self._loaded[None], self._loaded.get(tenant)
        if own and tenant not in self._served:
            served = _Loaded([], dict(operators.installed), operators.problems + own.problems)
            taken = {one.capability.slug for one in operators.installed.values()}
            for name, one in own.installed.items():
                if one.capability.slug in taken:
                    note = f"{name} is not served: the operator serves one with that id."
                    served.problems.append(Problem("warning", str(one.capability.file), 1, note))
                else:
                    served.installed[name] = one
            self._served[tenant] = served
        return self._served.get(tenant, operators)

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

    async def reload(self, tenant: str | None, if_stale: bool = False) -> None:
        """Reads the operator's folders and the tenant's again, and never another tenant's."""
        await self._list_packages()
        for whose in dict.fromkeys((None, tenant)):
            if not if_stale or self._has_other_packages(whose):
                async with self._loading[whose]:
                    if not if_stale or self._has_other_packages(whose):
                        self._replace(whose, await self._load(whose))
        if not if_stale:
            self._with_discovered = {
                k: v for k, v in self._with_discovered.items() if k[0] != tenant
            }

    async def _list_packages(self) -> None:
        async with self._listing:
            generation = self._state.generation()
            packages = await asyncio.to_thread(self._state.package_folders_by_tenant)
            # What a site installed never runs without isolation.
            self._packages = {None: packages.get(None, [])} if self._runtime.warning else packages
            self._generation = generation

    def _has_other_packages(self, whose: str | None) -> bool:
        loaded = self._loaded.get(whose)
        return self._packages.get(whose, []) != (loaded.packages if loaded else [])

    async def _load(self, whose: str | None) -> _Loaded:
        """Raises if the runtime is out of reach, so that nothing changes."""
        packages = self._packages.get(whose, [])
        folders = packages if whose else [*self._folders, *packages]
        catalog = await asyncio.to_thread(load_catalog, folders, self._limits)
        loaded = _Loaded(packages, {}, catalog.problems)
        for name, capability in catalog.capabilities.items():
            image_id = await self._runtime.image_id(capability)
            installation, notes = await asyncio.to_thread(self._identify, capability)
            unmet = await self._runtime.unmet_needs(capability, image_id)
            loaded.installed[name] = Installed(capability, installation, image_id, unmet)
            file = str(capability.file)
            loaded.problems += [Problem("warning", file, 1, note) for note in notes + unmet]
        return loaded

    def _replace(self, whose: str | None, new: _Loaded) -> None:
        old = self._loaded.get(whose, _Loaded())
        for problem in [] if whose else new.problems:
            if problem not in old.problems:
                log.warning("%s", problem)
        changed = {
            one.installation
            for name, one in new.installed.items()
            if not _is_unchanged(old.installed.get(name), one)
        }
        self._changes |= changed
        self._loaded[whose], self._served = new, {}
        self._with_discovered = {
            k: v for k, v in self._with_discovered.items() if k[2] not in changed
        }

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

    def doubt_tools(self, tenant: str, site: str, installed: Installed) -> None:
        if installed.capability.manifest.is_mcp:
            self._doubted.add((tenant, site, installed.installation))

    async def to_be_listed(self, tenant: str, site: str) -> list[Installed]:
        """The capabilities that a site's sync must ask for their tools."""
        return [
            one
            for one in list(self.of(tenant).values())
            if one.is_dynamic
            # No image pins the code of a process.
            or (one.capability.manifest.is_mcp and self._runtime.name == "process")
            or (tenant, site, one.installation) in self._doubted
            or await self._for_site(tenant, site, one) is not one
        ]

    async def save_discovered(
        self, tenant: str, site: str, installed: Installed, answer: object
    ) -> None:
        """Stores a site's list of tools. If it is invalid, raises and keeps the old one."""
        key = (tenant, site, installed.installation)

        def store() -> None:
            listed, _ = with_discovered_tools(installed.capability, answer, self._limits)
            if installed.is_dynamic or listed.tools != installed.capability.tools:
                self._list_file(key).parent.mkdir(exist_ok=True)
                write_privately(self._list_file(key), json.dumps(answer))
            else:
                self._list_file(key).unlink(missing_ok=True)

        await asyncio.to_thread(store)
        self._with_discovered.pop(key, None)
        self._doubted.discard(key)

    async def _for_site(self, tenant: str, site: str, installed: Installed) -> Installed:
        if not (installed.is_dynamic or installed.capability.manifest.is_mcp):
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
        problems = [*self._served_to(tenant).problems, *more]
        problems += [problem for one in served for problem in one.problems]
        warning = self._runtime.warning
        return {
            "version": VERSION,
            "runtime": {"name": self._runtime.name, "isolated": not warning, "warning": warning},
            "capabilities": await asyncio.to_thread(lambda: list(map(describe, served))),
            "problems": [asdict(problem) for problem in problems],
        }

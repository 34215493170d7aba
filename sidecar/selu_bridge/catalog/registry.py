"""Keeps the capabilities that each tenant is served, and finds the version that a site runs."""

import asyncio
import logging
from collections import defaultdict
from collections.abc import Callable, Sequence
from dataclasses import asdict
from pathlib import Path

from selu_bridge.catalog.discovered import DiscoveredTools
from selu_bridge.catalog.installed import Installed
from selu_bridge.catalog.loading import KeptVersion, Loaded, Loader
from selu_bridge.catalog.pins import of_capability
from selu_bridge.core.environment import VERSION
from selu_bridge.core.errors import CallError
from selu_bridge.core.jsontext import JsonObject, preview
from selu_bridge.core.limits import Limits
from selu_bridge.manifests.capability import Capability
from selu_bridge.manifests.parsing.problems import Problem
from selu_bridge.runtimes.base import Instance, Runtime
from selu_bridge.runtimes.launch import Launch, Owner
from selu_bridge.state.folder import State
from selu_bridge.state.site_versions import SiteVersions, Use, UseKey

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


class Registry:
    """The loaded capabilities, from the operator's folders and the installed packages."""

    def __init__(
        self, folders: Sequence[Path], state: State, runtime: Runtime, limits: Limits
    ) -> None:
        self.discovered = DiscoveredTools(state.folder / "discovered", limits)
        self.site_versions = SiteVersions(state)
        self.uses: dict[UseKey, Use] = {}
        # By tenant. Under None are the operator's, which every tenant is served.
        self._loaded: dict[str | None, Loaded] = {None: Loaded()}
        self._packages: dict[str | None, list[KeptVersion]] = {}
        self._served: dict[str, Loaded] = {}
        self._changes: set[str] = set()
        self._generation: object = None
        self._uses_generation: object = None
        self._folders = folders
        self._state = state
        self._runtime = runtime
        self._loader = Loader(state, runtime, limits)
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

    @property
    def has_stale_uses(self) -> bool:
        return bool(self._generation) and self.site_versions.generation() != self._uses_generation

    def is_stale(self, tenant: str | None) -> bool:
        """Whether a package of the tenant or the operator may have changed since it was read."""
        is_listed = self._state.generation() == self._generation
        return not is_listed or self._has_other_packages(None) or self._has_other_packages(tenant)

    def take_changes(self) -> set[str]:
        """The installations that were changed or rebuilt since the last time it was asked."""
        changes, self._changes = self._changes, set()
        return changes

    def of(self, tenant: str) -> dict[str, Installed]:
        """The newest of the tenant's capabilities. Two tenants' can have the same id."""
        return self._served_to(tenant).installed

    def of_site(self, tenant: str, site: str) -> list[Installed]:
        served = self._served_to(tenant)
        ids = dict.fromkeys((*served.installed, *served.earlier))
        return [one for name in ids if (one := self.running(tenant, site, name))]

    def running(self, tenant: str, site: str, capability_id: str) -> Installed | None:
        """The version that the site runs. The newest version may no longer have the capability."""
        served = self._served_to(tenant)
        newest = served.installed.get(capability_id)
        for one in served.earlier.get(capability_id, ()):
            use = self.uses.get((tenant, site, one.installation))
            is_own = newest is None or newest.installation == one.installation
            if use and use.version == one.number and is_own:
                return one
        return newest

    def withdrawn(self, owner: Owner) -> int | None:
        """The version that was taken from the site, until the site accepts another."""
        use = self.uses.get((owner.tenant, owner.site, owner.installation))
        return use.withdrawn if use else None

    def versions(self, tenant: str, installed: Installed) -> dict[int, Installed]:
        """Each kept version of a package's capability by its number, oldest first."""
        served, name = self._served_to(tenant), installed.capability.id
        return {
            one.number: one
            for one in (*served.earlier.get(name, ()), served.installed.get(name))
            if one and one.number and one.installation == installed.installation
        }

    def _served_to(self, tenant: str) -> Loaded:
        """The operator's capabilities and the tenant's own. The former win where ids clash."""
        operators, own = self._loaded[None], self._loaded.get(tenant)
        if own and tenant not in self._served:
            problems, earlier = operators.problems + own.problems, own.earlier | operators.earlier
            served = Loaded([], dict(operators.installed), problems, earlier)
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
        """Whether the site's capability was removed, changed or rebuilt since this launch."""
        current = self.running(launch.owner.tenant, launch.owner.site, launch.capability.id)
        return (
            current is None
            or current.installation != launch.owner.installation
            or self.withdrawn(launch.owner) is not None
            or _differ(current.capability, launch.capability)
            or (instance is not None and instance.image_id != current.image_id)
        )

    async def find(self, tenant: str, site: str, capability_id: str) -> Installed:
        installed = self.running(tenant, site, capability_id)
        if installed is None:
            raise CallError(
                "unknown_tool",
                f"The sidecar has no capability {preview(capability_id)}. It may have been "
                "removed, or its manifest may be broken; a sync or selu-bridge doctor shows which.",
            )
        return await self.discovered.added_to(tenant, site, installed)

    async def reload(self, tenant: str | None, if_stale: bool = False) -> None:
        """Reads the operator's folders and the tenant's again, and never another tenant's."""
        async with self._listing:
            generation = self._state.generation()
            self._packages = await asyncio.to_thread(self._loader.list_packages)
            self._generation = generation
        for whose in dict.fromkeys((None, tenant)):
            if not if_stale or self._has_other_packages(whose):
                async with self._loading[whose]:
                    if not if_stale or self._has_other_packages(whose):
                        folders, kept = () if whose else self._folders, self._packages.get(whose)
                        self._replace(whose, await self._loader.load(folders, kept or []))
        if not if_stale:
            self.discovered.forget(lambda key: key[0] == tenant)

    async def reload_uses(self) -> None:
        async with self._listing:
            generation = self.site_versions.generation()
            self.uses = await asyncio.to_thread(self.site_versions.read)
            self._uses_generation = generation

    def _has_other_packages(self, whose: str | None) -> bool:
        loaded = self._loaded.get(whose)
        return self._packages.get(whose, []) != (loaded.packages if loaded else [])

    def _replace(self, whose: str | None, new: Loaded) -> None:
        old = self._loaded.get(whose, Loaded())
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
        self.discovered.forget(lambda key: key[2] in changed)

    async def to_be_listed(self, tenant: str, site: str) -> list[Installed]:
        """The capabilities that a site's sync must ask for their tools."""
        return [
            one
            for one in self.of_site(tenant, site)
            if not self.withdrawn(Owner(tenant, site, one.installation))
            if one.is_dynamic
            # No image pins the code of a process.
            or (one.capability.manifest.is_mcp and self._runtime.name == "process")
            or self.discovered.is_doubted(tenant, site, one)
            or await self.discovered.added_to(tenant, site, one) is not one
        ]

    async def to_json(
        self,
        tenant: str,
        site: str,
        describe: Callable[[Installed], JsonObject],
        more: list[Problem],
    ) -> JsonObject:
        own = self.of_site(tenant, site)
        served = [await self.discovered.added_to(tenant, site, one) for one in own]
        problems = [*self._served_to(tenant).problems, *more]
        problems += [problem for one in served for problem in one.problems]
        warning = self._runtime.warning
        return {
            "version": VERSION,
            "runtime": {"name": self._runtime.name, "isolated": not warning, "warning": warning},
            "capabilities": await asyncio.to_thread(lambda: list(map(describe, served))),
            "problems": [asdict(problem) for problem in problems],
        }

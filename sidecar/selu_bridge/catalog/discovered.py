"""Stores the tools that a running capability has listed for a site."""

import asyncio
import json
from collections.abc import Callable
from dataclasses import replace
from pathlib import Path

from selu_bridge.catalog.installed import Installed
from selu_bridge.core.errors import BridgeError
from selu_bridge.core.files import write_privately
from selu_bridge.core.jsontext import digest
from selu_bridge.core.limits import Limits
from selu_bridge.manifests.discovered_tools import with_discovered_tools
from selu_bridge.state.site_versions import UseKey


class DiscoveredTools:
    """Keeps one list for each site and installation, whichever version has given it."""

    def __init__(self, folder: Path, limits: Limits) -> None:
        self._folder = folder
        self._limits = limits
        self._cache: dict[UseKey, dict[int | None, Installed]] = {}
        # MCP servers that may have changed a tool, so that the site's next sync asks them.
        self._doubted: set[UseKey] = set()

    def doubt(self, tenant: str, site: str, installed: Installed) -> None:
        if installed.capability.manifest.is_mcp:
            self._doubted.add((tenant, site, installed.installation))

    def is_doubted(self, tenant: str, site: str, installed: Installed) -> bool:
        return (tenant, site, installed.installation) in self._doubted

    def forget(self, matches: Callable[[UseKey], bool]) -> None:
        """Has the matching lists read from their files again."""
        self._cache = {key: known for key, known in self._cache.items() if not matches(key)}

    async def save(self, tenant: str, site: str, installed: Installed, answer: object) -> None:
        """Stores a site's list of tools. If it is invalid, raises and keeps the old one."""
        key = (tenant, site, installed.installation)

        def store() -> None:
            listed, _ = with_discovered_tools(installed.capability, answer, self._limits)
            if installed.is_dynamic or listed.tools != installed.capability.tools:
                self._folder.mkdir(exist_ok=True)
                write_privately(self._file(key), json.dumps(answer))
            else:
                self._file(key).unlink(missing_ok=True)

        await asyncio.to_thread(store)
        self._cache.pop(key, None)
        self._doubted.discard(key)

    async def added_to(self, tenant: str, site: str, installed: Installed) -> Installed:
        """The capability with the site's list. It is the same object if there is none."""
        if not (installed.is_dynamic or installed.capability.manifest.is_mcp):
            return installed
        key = (tenant, site, installed.installation)
        known = self._cache.setdefault(key, {})
        if installed.number not in known:
            known[installed.number] = await asyncio.to_thread(self._read, installed, key)
        return known[installed.number]

    def _read(self, installed: Installed, key: UseKey) -> Installed:
        try:
            answer = json.loads(self._file(key).read_bytes())
            capability, problems = with_discovered_tools(installed.capability, answer, self._limits)
        except (FileNotFoundError, ValueError, BridgeError):
            return installed
        return replace(installed, capability=capability, problems=problems)

    def _file(self, key: UseKey) -> Path:
        return self._folder / f"{key[2]}-{digest(*key)[:20]}.json"

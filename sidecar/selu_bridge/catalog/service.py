"""Looks capabilities up, and makes installs, updates and removals take effect."""

import asyncio
import logging

from selu_bridge.catalog.installed import Installed
from selu_bridge.catalog.registry import Registry
from selu_bridge.core.errors import BridgeError, CallError
from selu_bridge.pool.pool import Pool
from selu_bridge.runtimes.base import RuntimeFault

log = logging.getLogger(__name__)

_WATCH_INTERVAL_SECONDS = 1


class CatalogService:
    """Keeps the registry current, and retires the containers that a change has outdated."""

    def __init__(self, registry: Registry, pool: Pool) -> None:
        self.registry = registry
        self._pool = pool
        self._refreshing = asyncio.Lock()
        self._last_fault = ""

    async def find(self, tenant: str, site: str, capability_id: str) -> Installed:
        await self._reload_if_stale()
        return await self.registry.find(tenant, site, capability_id)

    async def reload(self) -> None:
        try:
            await self.registry.reload()
        except RuntimeFault as fault:
            raise CallError("container_failed", str(fault)) from fault
        except (BridgeError, OSError) as error:
            raise CallError("internal_error", str(error)) from error
        self._last_fault = ""
        self._pool.retire_outdated()

    async def watch(self) -> None:
        """Polls for changed packages, so that a removed one stops even if no call comes."""
        while True:
            await asyncio.sleep(_WATCH_INTERVAL_SECONDS)
            try:
                await self._reload_if_stale()
            except (CallError, OSError) as error:
                self._log_once(error)

    async def _reload_if_stale(self) -> None:
        try:
            if self.registry.is_stale:
                async with self._refreshing:
                    if self.registry.is_stale:
                        await self.reload()
        except CallError as error:
            if error.code != "internal_error":
                raise
            # The state folder cannot be read, so the last good catalog stays in use.
            self._log_once(error)

    def _log_once(self, error: Exception) -> None:
        if str(error) != self._last_fault:
            self._last_fault = str(error)
            log.warning("A change of packages is not in effect yet. %s", error)

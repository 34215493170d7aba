"""Looks capabilities up, and makes installs, updates and removals take effect."""

import logging
from collections.abc import Awaitable

from selu_bridge.catalog.installed import Installed
from selu_bridge.catalog.registry import Registry
from selu_bridge.core.errors import BridgeError, CallError
from selu_bridge.pool.pool import Pool
from selu_bridge.runtimes.base import RuntimeFault

log = logging.getLogger(__name__)


class CatalogService:
    """Keeps the registry current, and retires the containers that a change has outdated."""

    def __init__(self, registry: Registry, pool: Pool) -> None:
        self.registry = registry
        self._pool = pool
        self._last_fault = ""

    async def find(self, tenant: str, site: str, capability_id: str) -> Installed:
        await self.refresh(tenant)
        return await self.registry.find(tenant, site, capability_id)

    async def sync(self, tenant: str, site: str) -> None:
        """Reloads for a site, and lets its failing containers be tried again at once."""
        await self.reload(tenant)
        self._pool.forget_failures(lambda owner: (owner.tenant, owner.site) == (tenant, site))

    async def reload(self, tenant: str | None = None) -> None:
        """Reads the operator's folders again, and the tenant's packages."""
        await self._apply(self.registry.reload(tenant))
        await self._refresh_uses()

    async def refresh(self, tenant: str | None) -> None:
        """Reloads only if the tenant's or operator's packages, or a site's version, changed."""
        try:
            if self.registry.is_stale(tenant):
                await self._apply(self.registry.reload(tenant, if_stale=True))
            await self._refresh_uses()
        except CallError as error:
            if error.code != "internal_error":
                raise
            # The state folder cannot be read, so the last good catalog stays in use.
            self._log_once(error)

    async def refresh_all(self) -> None:
        """For polling, so that a removed package stops even if no call comes."""
        try:
            await self.refresh(None)
            for tenant in self.registry.tenants:
                await self.refresh(tenant)
        except (CallError, OSError) as error:
            self._log_once(error)

    async def _refresh_uses(self) -> None:
        if self.registry.has_stale_uses:
            await self._apply(self.registry.reload_uses())

    async def _apply(self, reloading: Awaitable[None]) -> None:
        try:
            await reloading
        except RuntimeFault as fault:
            raise CallError("container_failed", str(fault)) from fault
        except (BridgeError, OSError) as error:
            raise CallError("internal_error", str(error)) from error
        finally:
            if changed := self.registry.take_changes():
                self._pool.forget_failures(lambda owner: owner.installation in changed)
            self._pool.retire_outdated()
        self._last_fault = ""

    def _log_once(self, error: Exception) -> None:
        if str(error) != self._last_fault:
            self._last_fault = str(error)
            log.warning("A change of packages is not in effect yet. %s", error)

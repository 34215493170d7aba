"""Keeps each site on the version of a package that it has accepted, until it switches."""

import asyncio
from collections.abc import Callable, Mapping
from contextlib import suppress

from selu_bridge.catalog.installed import Installed
from selu_bridge.catalog.service import CatalogService
from selu_bridge.core.errors import CallError
from selu_bridge.core.jsontext import JsonObject
from selu_bridge.runtimes.launch import Owner
from selu_bridge.state.folder import State
from selu_bridge.state.site_versions import ALWAYS_NEWEST, Use, UseKey

# For this long after a switch, the site may still send the pins of the version that it left.
_HANDOVER_SECONDS = 60


class Versions:
    """Decides and records which version a site runs."""

    def __init__(self, catalog: CatalogService, state: State) -> None:
        self._catalog = catalog
        self._registry = catalog.registry
        self._state = state

    def describe(self, tenant: str, site: str, installed: Installed) -> JsonObject:
        """The site's version, a newer one that waits, and the one that it can go back to."""
        kept = self._registry.versions(tenant, installed)
        use = self._registry.uses.get((tenant, site, installed.installation))
        newest = max(kept, default=None)
        return {
            "version": label(installed),
            "update": label(kept[newest]) if newest and newest != installed.number else None,
            "previous": label(kept.get(use.previous)) if use and use.previous else None,
            "withdrawn": use.withdrawn if use else None,
            "went_back": bool(use and use.left and use.left > use.version),
        }

    def find(self, tenant: str, installed: Installed, number: int) -> Installed:
        kept = self._registry.versions(tenant, installed)
        if number not in kept:
            raise _not_kept(installed.capability.id, number)
        return kept[number]

    async def record_sync(
        self, tenant: str, site: str, site_url: str | None, accepted: Mapping[str, str] | None
    ) -> None:
        """Moves the site to the newest version of each installation that `accepted` lacks."""
        known, changes = self._registry.uses, {}
        for one in self._registry.of_site(tenant, site):
            key = (tenant, site, one.installation)
            if not one.number or (accepted is None and key not in known):
                continue
            # A record stays, or a late call with an old pin would be taken for the site's choice.
            use = _new_use(key, ALWAYS_NEWEST)
            if accepted is not None:
                use = await self._after_sync(key, one, accepted.get(one.installation))
            use.site_url = site_url
            if use != known.get(key):
                changes[key] = use

        def store(uses: dict[UseKey, Use]) -> None:
            # A switch or a withdrawal that came in between stays.
            uses |= {key: use for key, use in changes.items() if uses.get(key) == known.get(key)}

        if changes:
            # A sync works on a full disk, and then leaves each version as it is.
            with suppress(OSError):
                await self._edit(tenant, store)

    async def _after_sync(self, key: UseKey, running: Installed, pin: str | None) -> Use:
        tenant, site, _ = key
        stored = self._registry.uses.get(key)
        if not (stored and stored.version):
            running = (pin and await self._with_pin(tenant, site, running, pin)) or running
            stored = _new_use(key, running.number or ALWAYS_NEWEST)
        newest = [*self._registry.versions(tenant, running).values()][-1]
        if not pin:
            return _new_use(key, newest.number or ALWAYS_NEWEST)
        if newest.number != stored.version and _are_alike(running, newest):
            return stored.model_copy(update={"version": newest.number, "left": stored.previous})
        return stored.model_copy()

    async def adopt(
        self, owner: Owner, installed: Installed, pin: str, site_url: str | None
    ) -> bool:
        """Records the version of a call's pin for a site that has no record, such as a copy."""
        key = (owner.tenant, owner.site, owner.installation)
        if key in self._registry.uses:
            return False
        found = await self._with_pin(owner.tenant, owner.site, installed, pin)
        if found and found.number:
            use = _new_use(key, found.number).model_copy(update={"site_url": site_url})
            # Reading calls work on a full disk.
            with suppress(OSError):
                await self._edit(owner.tenant, lambda uses: uses.setdefault(key, use))
        return True

    def require_accepted(self, owner: Owner, installed: Installed) -> None:
        if number := self._registry.withdrawn(owner):
            raise CallError(
                "stale_pin",
                f"Version {number} of {installed.capability.id} was withdrawn, and the site has "
                "not accepted another.",
            )

    async def was_just_left(self, owner: Owner, installed: Installed, pin: str, at: float) -> bool:
        """Whether the pin is of the version that the site switched from, around the time `at`."""
        use = self._registry.uses.get((owner.tenant, owner.site, owner.installation))
        if not (use and use.left and at < use.left_at + _HANDOVER_SECONDS):
            return False
        left = self._registry.versions(owner.tenant, installed).get(use.left)
        added_to = self._registry.discovered.added_to
        return left is not None and (await added_to(owner.tenant, owner.site, left)).has_pin(pin)

    async def switch(self, owner: Owner, running: Installed, number: int) -> None:
        """From its return on, the site's new calls run on that version."""
        key = (owner.tenant, owner.site, owner.installation)

        def store(uses: dict[UseKey, Use]) -> None:
            packages = (p for p in self._state.packages() if owner.installation in p.installations)
            if number not in (version.number for p in packages for version in p.versions):
                raise _not_kept(running.capability.id, number)
            use = uses.setdefault(key, _new_use(key, ALWAYS_NEWEST))
            use.version = use.version or running.number or number
            use.switch_to(number)

        await self._edit(owner.tenant, store)

    async def _with_pin(
        self, tenant: str, site: str, installed: Installed, pin: str
    ) -> Installed | None:
        for one in reversed(self._registry.versions(tenant, installed).values()):
            if (await self._registry.discovered.added_to(tenant, site, one)).has_pin(pin):
                return one
        return None

    async def _edit(self, tenant: str, change: Callable[[dict[UseKey, Use]], object]) -> None:
        def edit() -> None:
            with self._registry.site_versions.editing() as uses:
                change(uses)

        await asyncio.to_thread(edit)
        await self._catalog.refresh(tenant)


def label(installed: Installed | None) -> JsonObject | None:
    version = installed.version if installed else None
    return version.model_dump(include={"number", "installed_at"}) if version else None


def _are_alike(one: Installed, other: Installed) -> bool:
    """Whether an update has brought the same files and the same image."""
    files = {each.version and each.version.fingerprint for each in (one, other)}
    return len(files) == 1 and one.image_id == other.image_id


def _new_use(key: UseKey, number: int) -> Use:
    return Use(tenant=key[0], site=key[1], installation=key[2], version=number)


def _not_kept(capability_id: str, number: int) -> CallError:
    message = f"The sidecar has no version {number} of {capability_id}. A sync shows which it has."
    return CallError("not_found", message)

"""Works out which hosts a container may reach."""

from collections.abc import Callable, Sequence
from functools import lru_cache
from urllib.parse import urlsplit

from selu_bridge.calls.request import Grants
from selu_bridge.core.errors import BridgeError, CallError
from selu_bridge.core.jsontext import preview
from selu_bridge.core.remedies import remedy
from selu_bridge.egress.hosts import HostRule, canonical_host
from selu_bridge.egress.policy import Policy
from selu_bridge.manifests.capability import Capability
from selu_bridge.state.tenants import DEFAULT

_PORTS = {"http": 80, "https": 443}


def read_sites(entries: Sequence[str]) -> dict[str, str]:
    """Parses `URL[=URL]` entries: a site's own address, and where the sidecar reaches it."""
    pairs = [[url.strip().rstrip("/") for url in entry.split("=", 1)] for entry in entries]
    try:
        for pair in pairs:
            list(map(_rule_for, pair))
    except ValueError as error:
        raise BridgeError(f"Check --site-url: {error}.") from error
    return {pair[0]: pair[-1] for pair in pairs}


# For calls, which would otherwise parse the same list each time.
_read_sites_cached = lru_cache(256)(read_sites)


class Access:
    """Combines what a manifest requests, a site has granted and the operator allows."""

    def __init__(self, sites_of: Callable[[str], Sequence[str]], private: Sequence[str]) -> None:
        """`sites_of` gives the site addresses that the operator has allowed for a tenant."""
        self._sites_of = sites_of
        try:
            self.private_hosts = tuple(map(HostRule.parse, private))
        except ValueError as error:
            raise BridgeError(f"Check --private-host: {error}.") from error

    def site_url(self, tenant: str, capability: Capability, claimed: str | None) -> str | None:
        """Where a capability reaches its site. It may be private, so the operator must list it."""
        if not capability.manifest.bridge.site_access:
            return None
        sites = _read_sites_cached(tuple(self._sites_of(tenant)))
        if claimed is None and len(sites) == 1:
            return next(iter(sites.values()))
        url = (claimed or "").rstrip("/")
        if url not in sites:
            command = "serve" if tenant == DEFAULT else "tenant add"
            advice = remedy(
                "The sidecar's operator has not allowed that. They can add "
                f"--site-url {preview(url or 'URL', 200)} to selu-bridge {command}.",
                call="Give its address with --site-url URL.",
            )
            raise CallError("forbidden", f"{capability.label} needs to reach the site. {advice}")
        return sites[url]

    def unmet_needs(self, tenant: str, capability: Capability, claimed: str | None) -> list[str]:
        try:
            self.site_url(tenant, capability, claimed)
        except CallError as refusal:
            return [str(refusal)]
        return []

    def policy(self, capability: Capability, grants: Grants, site_url: str | None) -> Policy:
        requests = capability.manifest.requests
        granted = tuple(rule for rule in grants.hosts if str(rule) in requests["hosts"])
        site = (_rule_for(site_url),) if site_url else ()
        return Policy(
            allowed=(*granted, *grants.added_hosts, *site),
            allows_any=grants.any_host and requests["any_host"],
            denied=grants.denied_hosts,
            private=(*self.private_hosts, *site),
        )


def _rule_for(url: str) -> HostRule:
    parts = urlsplit(url)
    if parts.scheme not in _PORTS or not parts.hostname or parts.username or parts.query:
        raise ValueError(f"{url!r} is not a site's address, such as https://shop.example")
    return HostRule(canonical_host(parts.hostname), parts.port or _PORTS[parts.scheme])

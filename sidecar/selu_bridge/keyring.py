"""The tenants as a running sidecar knows them. A change counts from the next request on."""

import logging
from collections.abc import Sequence

from selu_bridge.errors import BridgeError, CallError
from selu_bridge.state import State, stamp, token_digest
from selu_bridge.tenants import DEFAULT, Tenant, Tenants, active

log = logging.getLogger(__name__)


class Keyring:
    def __init__(self, state: State, may_install: bool, site_urls: Sequence[str]) -> None:
        """The terms are the default tenant's."""
        self._state = state
        self._stored = Tenants(state)
        self._default = Tenant(may_install=may_install, site_urls=list(site_urls))
        self._files = (self._stored.file, state.token_file, state.replaced_tokens_file)
        self._stamps: object = None
        self._is_broken = False
        self._terms: dict[str, Tenant] = {}
        self._holders: dict[str, str] = {}
        self._own_digest = token_digest(state.token())
        self._metrics_digest = token_digest(state.metrics_token())
        self._take(self._stored.read())

    def opens_metrics(self, token: bytes) -> bool:
        return token_digest(token) == self._metrics_digest

    def holder(self, token: bytes) -> str | None:
        """Looked up by digest, so the time it takes says nothing about any token."""
        self._refresh()
        name = self._holders.get(token_digest(token))
        if name is None and self._is_broken:
            raise CallError("internal_error", "The sidecar cannot read its tenants. See its log.")
        return name

    def terms(self, name: str) -> Tenant:
        """A removed tenant's unfinished calls may do nothing special."""
        return self._terms.get(name) or Tenant()

    def _refresh(self) -> None:
        stamps = [stamp(file) for file in self._files]
        if stamps == self._stamps:
            return
        try:
            self._own_digest = token_digest(self._state.token())
            self._take(self._stored.read())
            self._stamps, self._is_broken = stamps, False
        except (BridgeError, OSError) as error:
            if not self._is_broken:
                log.error("Only the default tenant is let in. %s", error)
            self._take({})
            self._stamps, self._is_broken = None, True

    def _take(self, tenants: dict[str, Tenant]) -> None:
        tenants = active(tenants)
        holders = {old: name for name, tenant in tenants.items() for old in tenant.old_tokens}
        holders |= {token_digest(t.token): name for name, t in tenants.items() if t.token}
        self._holders = holders | {self._own_digest: DEFAULT}
        self._terms = tenants | {DEFAULT: self._default}

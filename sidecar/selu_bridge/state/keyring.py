"""Authenticates tokens in a running sidecar."""

import logging
from collections.abc import Sequence

from selu_bridge.core.errors import BridgeError, CallError
from selu_bridge.core.files import stamp
from selu_bridge.state.folder import State
from selu_bridge.state.tenants import DEFAULT, Tenant, Tenants, active
from selu_bridge.state.tokens import token_digest

log = logging.getLogger(__name__)


class Keyring:
    """Maps tokens to tenants, and rereads the state folder's files when they change."""

    def __init__(self, state: State, may_install: bool, site_urls: Sequence[str]) -> None:
        """`may_install` and `site_urls` are the default tenant's permissions."""
        self._state = state
        self._stored = Tenants(state)
        self._default = Tenant(may_install=may_install, site_urls=list(site_urls))
        self._files = (self._stored.file, state.token_file, state.replaced_tokens_file)
        self._stamps: object = None
        self._is_broken = False
        self._tenants: dict[str, Tenant] = {}
        self._names_by_digest: dict[str, str] = {}
        self._default_digest = token_digest(state.token())
        self._metrics_digest = token_digest(state.metrics_token())
        self._index(self._stored.read())

    def is_metrics_token(self, token: bytes) -> bool:
        return token_digest(token) == self._metrics_digest

    def tenant_of(self, token: bytes) -> str | None:
        """Returns the token's tenant, or None. Comparing digests keeps timing from leaking it."""
        self.refresh()
        name = self._names_by_digest.get(token_digest(token))
        if name is None and self._is_broken:
            raise CallError("internal_error", "The sidecar cannot read its tenants. See its log.")
        return name

    def is_valid(self, digest: str) -> bool:
        """Whether the token with this digest was valid at the last refresh."""
        return digest in self._names_by_digest

    def has_tenants(self) -> bool:
        """Whether there is any tenant besides the default one."""
        return len(self._tenants) > 1

    def permissions(self, name: str) -> Tenant:
        """A removed tenant has none, also for its unfinished calls."""
        return self._tenants.get(name) or Tenant()

    def refresh(self) -> None:
        stamps = [stamp(file) for file in self._files]
        if stamps == self._stamps:
            return
        try:
            self._default_digest = token_digest(self._state.token())
            self._index(self._stored.read())
            self._stamps, self._is_broken = stamps, False
        except (BridgeError, OSError) as error:
            if not self._is_broken:
                log.error("Only the default tenant is let in. %s", error)
            self._index({})
            self._stamps, self._is_broken = None, True

    def _index(self, tenants: dict[str, Tenant]) -> None:
        tenants = active(tenants)
        names = {old: name for name, tenant in tenants.items() for old in tenant.old_tokens}
        names |= {token_digest(t.token): name for name, t in tenants.items() if t.token}
        self._names_by_digest = names | {self._default_digest: DEFAULT}
        self._tenants = tenants | {DEFAULT: self._default}

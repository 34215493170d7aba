"""The tenants of a sidecar, with their tokens and permissions."""

import re
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from typing import Literal

from pydantic import BaseModel, Field

from selu_bridge.core.errors import BridgeError
from selu_bridge.core.files import read_model, write_privately
from selu_bridge.state.folder import State
from selu_bridge.state.tokens import new_token, token_digest

# This tenant always exists. It uses `State.token`, and its permissions are flags of `serve`.
DEFAULT = "default"
_NAME = re.compile(r"[a-z0-9][a-z0-9-]{0,39}")


class Tenant(BaseModel):
    """One customer of a sidecar, whose data is kept apart from the others'."""

    # None for the default tenant, and for a removed tenant, which is kept as it still has data.
    token: str | None = Field(None, min_length=16, repr=False)
    # Digests of tokens that a rotation replaced. They work until they are revoked.
    old_tokens: list[str] = Field(default_factory=list)
    may_install: bool = False
    site_urls: list[str] = Field(default_factory=list)


class _Document(BaseModel):
    format: Literal[1]
    tenants: dict[str, Tenant]


class Tenants:
    """Reads and changes tenants.json."""

    def __init__(self, state: State) -> None:
        self.state = state
        self.file = state.folder / "tenants.json"

    def read(self) -> dict[str, Tenant]:
        stored = read_model(_Document, self.file, "Repair it, or restore it from a backup.")
        return {DEFAULT: Tenant()} | (stored.tenants if stored else {})

    def token(self, name: str) -> str:
        return _require_active(self.read(), name).token or self.state.token()

    def add(self, name: str, may_install: bool, site_urls: Sequence[str], restore: bool) -> bool:
        """Adds a tenant or sets an existing one's permissions. Returns whether it is new."""
        if name == DEFAULT:
            raise BridgeError("The tenant default always exists. Its terms are flags of serve.")
        if not _NAME.fullmatch(name):
            raise BridgeError(
                f"{name!r} is no tenant's name. Use up to 40 lower-case letters, digits and dashes."
            )
        with self._editing() as tenants:
            if name in tenants and not tenants[name].token and not restore:
                raise BridgeError(
                    f"A removed tenant was called {name}, and the name still leads to its data. "
                    "Choose another name, or add --restore if this is the same customer."
                )
            tenant = tenants.setdefault(name, Tenant())
            is_new = tenant.token is None
            tenant.token = tenant.token or new_token()
            tenant.may_install, tenant.site_urls = may_install, list(site_urls)
        return is_new

    def remove(self, name: str) -> None:
        if name == DEFAULT:
            raise BridgeError("The tenant default cannot be removed. Rotate its token instead.")
        with self._editing() as tenants:
            _require_active(tenants, name)
            tenants[name] = Tenant()

    def rotate(self, name: str, default_digest: str) -> None:
        """Issues a new token. `default_digest` is that of the default tenant's current token."""
        with self._editing() as tenants:
            tenant = _require_active(tenants, name)
            tenant.old_tokens.append(token_digest(tenant.token) if tenant.token else default_digest)
            tenant.token = tenant.token and new_token()
        # Only after the old token is listed above, so that it never stops working.
        if name == DEFAULT:
            self.state.replace_token(default_digest)

    def revoke_old_tokens(self, name: str) -> int:
        with self._editing() as tenants:
            tenant = _require_active(tenants, name)
            count, tenant.old_tokens = len(tenant.old_tokens), []
        return count

    @contextmanager
    def _editing(self) -> Iterator[dict[str, Tenant]]:
        with self.state.locked("tenants"):
            tenants = self.read()
            yield tenants
            document = _Document(format=1, tenants=tenants)
            write_privately(self.file, document.model_dump_json(indent=2))


def active(tenants: dict[str, Tenant]) -> dict[str, Tenant]:
    """Leaves out removed tenants."""
    return {name: one for name, one in tenants.items() if name == DEFAULT or one.token is not None}


def _require_active(tenants: dict[str, Tenant], name: str) -> Tenant:
    if name not in active(tenants):
        raise BridgeError(f"There is no tenant {name!r}. selu-bridge tenant list shows them.")
    return tenants[name]

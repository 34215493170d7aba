"""Who may use a sidecar, with which tokens and on which terms."""

import re
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from typing import Literal

from pydantic import BaseModel, Field, ValidationError

from selu_bridge.errors import BridgeError
from selu_bridge.state import State, new_token, token_digest, write_privately

# Its token is the sidecar's own, and its terms are flags of serve.
DEFAULT = "default"
_NAME = re.compile(r"[a-z0-9][a-z0-9-]{0,39}")


class Tenant(BaseModel):
    # None for the default one, and for a removed one, whose name still leads to its data.
    token: str | None = Field(None, min_length=16, repr=False)
    # Digests of tokens that a rotation replaced. They work until they are revoked.
    old_tokens: list[str] = Field(default_factory=list)
    may_install: bool = False
    site_urls: list[str] = Field(default_factory=list)


class _Document(BaseModel):
    format: Literal[1]
    tenants: dict[str, Tenant]


class Tenants:
    def __init__(self, state: State) -> None:
        self.state = state
        self.file = state.folder / "tenants.json"

    def read(self) -> dict[str, Tenant]:
        try:
            stored = _Document.model_validate_json(self.file.read_bytes()).tenants
        except FileNotFoundError:
            stored = {}
        except ValidationError as error:
            fault = error.errors()[0]
            cause = f"{'.'.join(map(str, fault['loc']))} {fault['msg']}".strip()
            raise BridgeError(
                f"Cannot read {self.file}: {cause}. Repair it, or restore it from a backup."
            ) from None
        return {DEFAULT: Tenant()} | stored

    def token(self, name: str) -> str:
        return _active(self.read(), name).token or self.state.token()

    def add(self, name: str, may_install: bool, site_urls: Sequence[str], restore: bool) -> bool:
        """Returns whether it is new. One that exists keeps its tokens and gets these terms."""
        if name == DEFAULT:
            raise BridgeError("The tenant default always exists. Its terms are flags of serve.")
        if not _NAME.fullmatch(name):
            raise BridgeError(
                f"{name!r} is no tenant's name. Use up to 40 lower-case letters, digits and dashes."
            )
        with self._changing() as tenants:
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
        with self._changing() as tenants:
            _active(tenants, name)
            tenants[name] = Tenant()

    def rotate(self, name: str, own_digest: str) -> None:
        """`own_digest` is that of the token which the sidecar has for the default tenant."""
        with self._changing() as tenants:
            tenant = _active(tenants, name)
            tenant.old_tokens.append(token_digest(tenant.token) if tenant.token else own_digest)
            tenant.token = tenant.token and new_token()
        # Second, so that the old token is valid at every moment.
        if name == DEFAULT:
            self.state.replace_token(own_digest)

    def revoke_old_tokens(self, name: str) -> int:
        with self._changing() as tenants:
            tenant = _active(tenants, name)
            count, tenant.old_tokens = len(tenant.old_tokens), []
        return count

    @contextmanager
    def _changing(self) -> Iterator[dict[str, Tenant]]:
        with self.state.locked("tenants"):
            tenants = self.read()
            yield tenants
            document = _Document(format=1, tenants=tenants)
            write_privately(self.file, document.model_dump_json(indent=2))


def active(tenants: dict[str, Tenant]) -> dict[str, Tenant]:
    return {name: one for name, one in tenants.items() if name == DEFAULT or one.token is not None}


def _active(tenants: dict[str, Tenant], name: str) -> Tenant:
    if name not in active(tenants):
        raise BridgeError(f"There is no tenant {name!r}. selu-bridge tenant list shows them.")
    return tenants[name]

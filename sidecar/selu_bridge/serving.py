"""Where the sidecar of a state folder listens, for the commands that run beside it."""

import ssl
from pathlib import Path
from typing import TYPE_CHECKING, Literal, Self

from pydantic import BaseModel, ValidationError

from selu_bridge.errors import BridgeError
from selu_bridge.state import State, token_digest, write_privately

if TYPE_CHECKING:
    import httpx

DEFAULT_PORT = 8790
_FILE = "serving.json"
_LOOPBACK_OF_WILDCARD = {"0.0.0.0": "127.0.0.1", "::": "::1"}  # noqa: S104


class Serving(BaseModel):
    """As of its last start."""

    format: Literal[1] = 1
    host: str = "127.0.0.1"
    port: int = DEFAULT_PORT
    certificate: Path | None = None
    # Of its SELU_BRIDGE_TOKEN, which another shell may not have.
    given_token: str | None = None

    @staticmethod
    def has_begun(state: State) -> bool:
        return (state.folder / _FILE).exists()

    @classmethod
    def of(cls, state: State) -> Self:
        try:
            return cls.model_validate_json((state.folder / _FILE).read_bytes())
        except FileNotFoundError:
            return cls()
        except ValidationError:
            message = f"Cannot read {state.folder / _FILE}. A start of the sidecar writes it anew."
            raise BridgeError(message) from None

    def save(self, state: State) -> None:
        write_privately(state.folder / _FILE, self.model_dump_json(indent=2))

    @property
    def is_on_every_address(self) -> bool:
        return self.host in _LOOPBACK_OF_WILDCARD

    @property
    def url(self) -> str:
        """As this machine reaches it."""
        return self.url_at(_LOOPBACK_OF_WILDCARD.get(self.host, self.host))

    def url_at(self, host: str) -> str:
        scheme = "https" if self.certificate else "http"
        return f"{scheme}://{f'[{host}]' if ':' in host else host}:{self.port}"

    def own_digest(self, state: State) -> str:
        """Of the default tenant's present token."""
        if self.given_token and not state.was_replaced(self.given_token):
            return self.given_token
        return token_digest(state.token())

    def trust(self) -> ssl.SSLContext:
        """In the sidecar's own certificate, and in no other."""
        trust = ssl.SSLContext(ssl.PROTOCOL_TLS_CLIENT)
        if self.certificate:
            from selu_bridge.tls import first_certificate

            trust.load_verify_locations(cadata=first_certificate(self.certificate))
            trust.verify_flags |= ssl.VERIFY_X509_PARTIAL_CHAIN
            trust.check_hostname = False
        return trust

    def client(self, token: str, timeout: float = 30) -> "httpx.Client":
        import httpx

        headers = {"Authorization": f"Bearer {token}"}
        return httpx.Client(
            base_url=self.url,
            headers=headers,
            verify=self.trust(),
            timeout=timeout,
            trust_env=False,
        )

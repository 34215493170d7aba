"""Records where a sidecar listens, so that other commands can reach it."""

import ssl
from pathlib import Path
from typing import TYPE_CHECKING, Literal, Self

from pydantic import BaseModel

from selu_bridge.core.errors import BridgeError, LaterFormatError
from selu_bridge.core.files import read_model, write_privately
from selu_bridge.state.folder import State
from selu_bridge.state.tokens import token_digest

if TYPE_CHECKING:
    import httpx

DEFAULT_PORT = 8790
_FILE = "serving.json"
_LOOPBACK_OF_WILDCARD = {"0.0.0.0": "127.0.0.1", "::": "::1"}  # noqa: S104


class ListenInfo(BaseModel):
    """The address and certificate of the sidecar's last start, stored as serving.json."""

    format: Literal[1] = 1
    host: str = "127.0.0.1"
    port: int = DEFAULT_PORT
    certificate: Path | None = None
    # The digest of its SELU_BRIDGE_TOKEN, which another shell may not have.
    given_token: str | None = None

    @staticmethod
    def exists(state: State) -> bool:
        return (state.folder / _FILE).exists()

    @classmethod
    def of(cls, state: State) -> Self:
        """Reads it from the state folder, or returns the defaults if no sidecar has started."""
        advice = "A start of the sidecar writes it anew."
        return read_model(cls, state.folder / _FILE, advice) or cls()

    def save(self, state: State) -> None:
        """Replaces a damaged file, but not a later one. If it is the same, no room is needed."""
        try:
            if self.exists(state) and self.of(state) == self:
                return
        except LaterFormatError:
            raise
        except BridgeError:
            pass
        write_privately(state.folder / _FILE, self.model_dump_json(indent=2))

    @property
    def is_on_every_address(self) -> bool:
        return self.host in _LOOPBACK_OF_WILDCARD

    @property
    def url(self) -> str:
        """The address at which this machine reaches the sidecar."""
        return self.url_at(_LOOPBACK_OF_WILDCARD.get(self.host, self.host))

    def url_at(self, host: str) -> str:
        scheme = "https" if self.certificate else "http"
        return f"{scheme}://{f'[{host}]' if ':' in host else host}:{self.port}"

    def default_token_digest(self, state: State) -> str:
        if self.given_token and not state.was_replaced(self.given_token):
            return self.given_token
        return token_digest(state.token())

    def trust(self) -> ssl.SSLContext:
        """Returns a TLS context that trusts only the sidecar's certificate."""
        trust = ssl.SSLContext(ssl.PROTOCOL_TLS_CLIENT)
        if self.certificate:
            from selu_bridge.state.tls import first_certificate

            trust.load_verify_locations(cadata=first_certificate(self.certificate))
            trust.verify_flags |= ssl.VERIFY_X509_PARTIAL_CHAIN
            trust.check_hostname = False
        return trust

    def client(self, token: str, timeout: float | None = 30) -> "httpx.Client":
        import httpx

        headers = {"Authorization": f"Bearer {token}"}
        return httpx.Client(
            base_url=self.url,
            headers=headers,
            verify=self.trust(),
            timeout=timeout,
            trust_env=False,
        )

"""Checks each request's token, and finds its tenant."""

from ipaddress import IPv4Network, IPv6Address, ip_address

from starlette.types import ASGIApp, Receive, Scope, Send

from selu_bridge.api.responses import refusal
from selu_bridge.core.errors import CallError
from selu_bridge.state.keyring import Keyring
from selu_bridge.state.tokens import token_digest


class Authentication:
    """ASGI middleware around the whole API, so that no route can forget the check."""

    def __init__(
        self, app: ASGIApp, keyring: Keyring, capability_subnet: IPv4Network | None
    ) -> None:
        self._app = app
        self._keyring = keyring
        self._capability_subnet = capability_subnet

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        try:
            self._authenticate(scope)
        except CallError as error:
            await refusal(error)(scope, receive, send)
        else:
            await self._app(scope, receive, send)

    def _authenticate(self, scope: Scope) -> None:
        """Sets `tenant`, `token_digest` and `may_install` in the scope, or raises."""
        if self._is_capability(scope):
            raise CallError("forbidden", "Capabilities may not use the sidecar's API.")
        if (scope["method"], scope["path"]) == ("GET", "/healthz"):
            return
        scheme, _, given = dict(scope["headers"]).get(b"authorization", b"").partition(b" ")
        token = given.strip() if scheme.lower() == b"bearer" else b""
        # Metrics cover every tenant, so they need a token of their own.
        if scope["path"] == "/metrics":
            if not self._keyring.is_metrics_token(token):
                raise CallError("unauthorized", "Send the state folder's metrics-token as Bearer.")
            return
        tenant = self._keyring.tenant_of(token)
        if tenant is None:
            fault = "The token is wrong" if given else "The token is missing"
            raise CallError("unauthorized", f"{fault}. Send Authorization: Bearer <token>.")
        scope["tenant"], scope["token_digest"] = tenant, token_digest(token)
        scope["may_install"] = self._keyring.permissions(tenant).may_install

    def _is_capability(self, scope: Scope) -> bool:
        """Whether a container sent the request. It can reach any host address but loopback."""
        if self._capability_subnet is None or scope["client"][0] == "127.0.0.1":
            return False
        peer = ip_address(scope["client"][0])
        mapped = peer.ipv4_mapped if isinstance(peer, IPv6Address) else None
        return (mapped or peer) in self._capability_subnet

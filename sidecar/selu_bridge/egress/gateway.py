"""The proxy server that is a container's only way out to the network."""

import asyncio
import contextlib
import resource
import secrets

import h11

from selu_bridge.egress import proxy
from selu_bridge.egress.dialer import Dialer
from selu_bridge.egress.messages import Peer
from selu_bridge.egress.policy import Policy
from selu_bridge.egress.traffic import Traffic

_VARIABLES = ("HTTP_PROXY", "HTTPS_PROXY", "http_proxy", "https_proxy")


def allow_many_connections() -> None:
    """Raises the limit on open files, usually 1,024: each proxied connection takes two."""
    _, hard_limit = resource.getrlimit(resource.RLIMIT_NOFILE)
    resource.setrlimit(resource.RLIMIT_NOFILE, (hard_limit, hard_limit))


class Gateway:
    """One container's HTTP proxy, with its own address, password and policy."""

    def __init__(self, policy: Policy, secret: str | None = None) -> None:
        self.secret = secret or secrets.token_hex(24)
        self.host = ""
        self.port = 0
        self._client: str | None = ""
        self._dialer = Dialer(policy)
        self.relay_is_up = asyncio.Event()
        self._server: asyncio.Server | None = None
        self._tasks: set[asyncio.Task[None]] = set()

    async def open(self, host: str, port: int, client: str | None) -> None:
        """Listens (on a free port for 0), for the address `client` or for any. Raises OSError."""
        self._client = client
        self._server = await asyncio.start_server(self._accept, host, port)
        self.host, self.port = self._server.sockets[0].getsockname()

    async def close(self) -> None:
        if self._server:
            self._server.close()
        self._client = ""
        for task in self._tasks:
            task.cancel()
        await asyncio.gather(*self._tasks, return_exceptions=True)
        self._dialer.close()

    @property
    def environment(self) -> dict[str, str]:
        return self.environment_at(self.host, self.port)

    def environment_at(self, host: str, port: int) -> dict[str, str]:
        """Returns the proxy variables for a container that reaches this proxy at that address."""
        address = f"[{host}]" if ":" in host else host
        # No NO_PROXY: a site at 127.0.0.1 is on the host's loopback, which only the proxy reaches.
        return dict.fromkeys(_VARIABLES, f"http://selu:{self.secret}@{address}:{port}")

    @property
    def has_connections(self) -> bool:
        """Whether any connection is open, other than the relay's keep-alive."""
        return len(self._tasks) > self.relay_is_up.is_set()

    def apply(self, policy: Policy) -> None:
        """Switches to this policy, and closes the open connections that it forbids."""
        self._dialer.apply(policy)

    def watch(self) -> contextlib.AbstractContextManager[Traffic]:
        """Records the hosts that are contacted or refused while the block runs."""
        return self._dialer.watch()

    def _accept(self, reader: asyncio.StreamReader, writer: asyncio.StreamWriter) -> None:
        peer, count = writer.get_extra_info("peername"), len(self._tasks)
        # Over the limit a client gets a 503. At twice the limit it is dropped without an answer.
        if not peer or self._client not in (None, peer[0]) or count >= 2 * proxy.MAX_CONNECTIONS:
            writer.transport.abort()
            return
        client = Peer(h11.SERVER, reader, writer)
        task = asyncio.create_task(self._serve(client, count >= proxy.MAX_CONNECTIONS))
        self._tasks.add(task)
        task.add_done_callback(self._tasks.remove)
        task.add_done_callback(lambda _: writer.transport.abort())

    async def _serve(self, client: Peer, is_over_limit: bool) -> None:
        connection = proxy.ClientConnection(client, self._dialer, self.relay_is_up, self.secret)
        with contextlib.suppress(OSError):
            await connection.run(is_over_limit)
            client.writer.close()
            async with asyncio.timeout(proxy.HALF_CLOSED_SECONDS):
                await client.writer.wait_closed()

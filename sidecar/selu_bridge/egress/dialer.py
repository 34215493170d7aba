"""Opens a container's outbound connections, after checking them against its policy."""

import asyncio
import contextlib
from collections.abc import AsyncIterator, Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from ipaddress import ip_address

from selu_bridge.core.remedies import remedy
from selu_bridge.egress.addresses import Address, is_public, resolve
from selu_bridge.egress.hosts import HostRule
from selu_bridge.egress.policy import Policy
from selu_bridge.egress.traffic import Traffic

RESOLVE_SECONDS = 10.0
DIAL_SECONDS = 20.0
# The time allowed for each address but the last, so that a dead one leaves time for the rest.
_ATTEMPT_SECONDS = 4
_RESOLVER_THREADS = 4
Streams = tuple[asyncio.StreamReader, asyncio.StreamWriter]

_DENIED = "An administrator has denied it."
_UNLISTED = "To allow it, add {0} to the capability's hosts."
_PRIVATE = (
    "It leads to an address that is not public. To allow it, list {0} among the capability's "
    "hosts and "
    + remedy("start the sidecar with serve --private-host {0}.", call="give --private-host {0}.")
)


class ProxyError(Exception):
    """A failed request, with the HTTP status and the text to send to the client."""

    def __init__(self, status: int, message: str) -> None:
        super().__init__(message)
        self.status = status


@dataclass(eq=False)
class Upstream:
    """An open connection from the proxy to a server."""

    host: str
    port: int
    label: str  # "host:port"
    address: Address
    reader: asyncio.StreamReader
    writer: asyncio.StreamWriter
    # Ends the client's side of the connection.
    abort: Callable[[], object]


class Dialer:
    """Checks, resolves and dials hosts for one container, and records its traffic."""

    def __init__(self, policy: Policy) -> None:
        self.policy = policy
        self._watches: set[Traffic] = set()
        self._open: set[Upstream] = set()
        # A pool per container, so that its slow look-ups delay no other container.
        self._resolver = ThreadPoolExecutor(_RESOLVER_THREADS, "resolver")

    def close(self) -> None:
        self._resolver.shutdown(wait=False, cancel_futures=True)

    def apply(self, policy: Policy) -> None:
        if policy != self.policy:
            self.policy = policy
            for upstream in self._open:
                if self._objection(upstream.host, upstream.port, [upstream.address]):
                    upstream.abort()

    @contextlib.contextmanager
    def watch(self) -> Iterator[Traffic]:
        self._watches.add(traffic := Traffic())
        try:
            yield traffic
        finally:
            self._watches.remove(traffic)

    def note_contact(self, upstream: Upstream) -> None:
        for traffic in self._watches:
            traffic.note_contact(upstream.label)

    @contextlib.asynccontextmanager
    async def connect(
        self, host: str, port: int, abort: Callable[[], object]
    ) -> AsyncIterator[Upstream]:
        """Connects to a canonical `host`. Calls `abort` if a later policy forbids that."""
        # Check before resolving, as a DNS query alone can carry data to the name's owner.
        self._check(host, port, [])
        addresses = await self._resolve(host)
        self._check(host, port, addresses)
        label = str(HostRule(host, port))
        address, streams = await _dial_any(addresses, port, label)
        self._open.add(upstream := Upstream(host, port, label, address, *streams, abort))
        try:
            # The policy may have changed during the dial.
            self._check(host, port, [upstream.address])
            self.note_contact(upstream)
            yield upstream
        finally:
            self._open.remove(upstream)
            upstream.writer.transport.abort()

    async def look_up(self, host: str) -> list[Address]:
        """Resolves an unlisted name for the relay, if the policy allows any public host."""
        if self.policy.denies_name(host):
            raise self._refuse(host, _DENIED)
        if not self.policy.allows_any:
            raise self._refuse(host, _UNLISTED)
        addresses = await self._resolve(host)
        if not all(map(is_public, addresses)):
            raise self._refuse(host, _PRIVATE)
        return addresses

    def _objection(self, host: str, port: int, addresses: list[Address]) -> str | None:
        """Returns why the policy forbids this connection, or None if it allows it."""
        if any(self.policy.denies(str(name), port) for name in (host, *addresses)):
            return _DENIED
        if not self.policy.permits(host, port):
            return _UNLISTED
        is_fine = all(map(is_public, addresses)) or self.policy.permits_private_address(host, port)
        return None if is_fine else _PRIVATE

    def _check(self, host: str, port: int, addresses: list[Address]) -> None:
        if advice := self._objection(host, port, addresses):
            raise self._refuse(str(HostRule(host, port)), advice)

    def _refuse(self, target: str, advice: str) -> ProxyError:
        for traffic in self._watches:
            traffic.note_refusal(target, is_private=advice == _PRIVATE)
        return ProxyError(403, f"Selu Bridge refused {target}. {advice.format(target)}")

    async def _resolve(self, host: str) -> list[Address]:
        with contextlib.suppress(ValueError):
            return [ip_address(host)]
        loop = asyncio.get_running_loop()
        try:
            async with asyncio.timeout(RESOLVE_SECONDS):
                return await loop.run_in_executor(self._resolver, resolve, host)
        except TimeoutError:
            raise ProxyError(504, f"Looking up {host} took too long.") from None
        except OSError as error:
            raise ProxyError(502, f"Could not look up {host}: {error.strerror}.") from None


async def _dial_any(addresses: list[Address], port: int, target: str) -> tuple[Address, Streams]:
    """Connects to the first address that answers."""
    try:
        async with asyncio.timeout(DIAL_SECONDS):
            for address in addresses[:-1]:
                with contextlib.suppress(OSError):
                    async with asyncio.timeout(_ATTEMPT_SECONDS):
                        return address, await dial(address, port)
            return addresses[-1], await dial(addresses[-1], port)
    except TimeoutError:
        raise ProxyError(504, f"{target} did not answer in time.") from None
    except OSError as error:
        raise ProxyError(502, f"Could not connect to {target}: {error}.") from None


async def dial(address: Address, port: int) -> Streams:
    """Connects to an address. Never to a name, which could resolve to an unchecked address."""
    return await asyncio.open_connection(str(address), port)

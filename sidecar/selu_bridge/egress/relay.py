"""The relay: routes clients that ignore the proxy variables through the proxy anyway.

It runs in a capability's network namespace. It answers DNS for each listed name with a loopback
address, listens there, and tunnels each connection to the proxy, which alone applies the rules.
The file's source is passed to `python -c`, so it may import only the standard library.
"""

import asyncio
import base64
import contextlib
import functools
import json
import os
import signal
import struct
import sys
import zlib
from collections.abc import Coroutine, Iterable
from ipaddress import IPv4Address, ip_address
from typing import Any, cast
from urllib.parse import urlsplit

MAX_NAMES = 128
MAX_TASKS = 512
_FIRST_ADDRESS = IPv4Address("127.128.0.0")
_ADDRESS_COUNT = 2**22
# More records than this might not fit in one datagram.
_MAX_ANSWERS = 8
_HEADER = struct.Struct("!6H")
_VERSION_BY_TYPE = {1: 4, 28: 6}
_NO_ERROR, _SERVER_FAILURE, _NO_SUCH_NAME = 0, 2, 3

Reader = asyncio.StreamReader
Writer = asyncio.StreamWriter

# The event loop holds tasks weakly, and could collect one whose client has finished sending.
_tasks: set[asyncio.Task[None]] = set()


def spawn(work: Coroutine[None, None, None]) -> bool:
    if len(_tasks) >= MAX_TASKS:
        work.close()
        return False
    _tasks.add(task := asyncio.create_task(work))
    task.add_done_callback(_tasks.remove)
    return True


async def ask_gateway(method: str, target: str) -> tuple[int, Reader, Writer]:
    proxy = urlsplit(os.environ["HTTP_PROXY"])
    login = base64.b64encode(f"{proxy.username}:{proxy.password}".encode()).decode()
    reader, writer = await asyncio.open_connection(proxy.hostname, proxy.port)
    try:
        writer.write(f"{method} {target} HTTP/1.0\r\n".encode())
        writer.write(f"Proxy-Authorization: Basic {login}\r\n\r\n".encode())
        head = await reader.readuntil(b"\r\n\r\n")
    except BaseException:
        writer.close()
        raise
    return int(head.split()[1]), reader, writer


def accept(name: str, port: int, reader: Reader, writer: Writer) -> None:
    if not spawn(forward(name, port, reader, writer)):
        writer.close()


async def forward(name: str, port: int, reader: Reader, writer: Writer) -> None:
    with contextlib.closing(writer), contextlib.suppress(OSError, EOFError):
        status, proxy_reader, proxy_writer = await ask_gateway("CONNECT", f"{name}:{port}")
        with contextlib.closing(proxy_writer):
            if status == 200:
                await asyncio.gather(copy(reader, proxy_writer), copy(proxy_reader, writer))


async def copy(source: Reader, target: Writer) -> None:
    while data := await source.read(65536):
        target.write(data)
        await target.drain()
    target.write_eof()


class Listeners:
    """Gives each name a loopback address, and listens on that address for connections."""

    def __init__(self) -> None:
        # The address and servers of each name, least recently used first.
        self._names: dict[str, tuple[str, dict[int, asyncio.Server]]] = {}
        self._lock = asyncio.Lock()

    async def open(self, name: str, ports: Iterable[int]) -> str:
        """Listens on these ports for the name, and returns its loopback address."""
        async with self._lock:
            known = self._names.pop(name, None)
            address, servers = known or (self._free_address(name), {})
            self._names[name] = address, servers
            if len(self._names) > MAX_NAMES:
                for server in self._names.pop(next(iter(self._names)))[1].values():
                    server.close()
            for port in set(ports) - set(servers):
                # The capability itself may hold the port.
                with contextlib.suppress(OSError):
                    on_client = functools.partial(accept, name, port)
                    servers[port] = await asyncio.start_server(on_client, address, port)
            return address

    def _free_address(self, name: str) -> str:
        # Derived from the name, so that an address that a client has cached stays valid.
        offset = zlib.crc32(name.encode()) % _ADDRESS_COUNT
        taken = {address for address, _ in self._names.values()}
        while (address := str(_FIRST_ADDRESS + offset)) in taken:
            offset += 1
        return address


def read_question(query: bytes) -> tuple[str, int, bytes]:
    """Returns a DNS query's name, its record type and its raw question section."""
    labels, at = [], _HEADER.size
    while length := query[at]:
        label = query[at + 1 : at + 1 + length].decode("ascii")
        if length > 63 or not label.replace("-", "a").replace("_", "a").isalnum():
            raise ValueError("not a host name")
        labels.append(label.lower())
        at += 1 + length
    kind, _ = struct.unpack_from("!2H", query, at + 1)
    return ".".join(labels), kind, query[_HEADER.size : at + 5]


def write_reply(query: bytes, code: int, question: bytes, records: list[bytes]) -> bytes:
    # The flags for "response" and "recursion available", and the query's "recursion desired".
    flags = 0x8080 | (query[2] & 1) << 8 | code
    header = _HEADER.pack(int.from_bytes(query[:2]), flags, bool(question), len(records), 0, 0)
    return header + question + b"".join(records)


def write_record(kind: int, address: bytes) -> bytes:
    # 0xC00C points to the question's name. The TTL is 0, as the rules may change.
    return struct.pack("!3HIH", 0xC00C, kind, 1, 0, len(address)) + address


class NameServer(asyncio.DatagramProtocol):
    """A DNS server that asks the proxy about every name."""

    def __init__(self) -> None:
        self._listeners = Listeners()

    def connection_made(self, transport: asyncio.BaseTransport) -> None:
        self._transport = cast(asyncio.DatagramTransport, transport)

    def datagram_received(self, data: bytes, addr: Any) -> None:
        if len(data) > _HEADER.size:
            spawn(self._reply(data, addr))

    async def _reply(self, query: bytes, client: Any) -> None:
        try:
            name, kind, question = read_question(query)
        except (IndexError, ValueError, struct.error):
            self._transport.sendto(write_reply(query, _NO_SUCH_NAME, b"", []), client)
            return
        version = _VERSION_BY_TYPE.get(kind)
        try:
            code, found = await self._look_up(name) if version else (_NO_ERROR, [])
        except (OSError, EOFError, ValueError):
            code, found = _SERVER_FAILURE, []
        addresses = [address for address in map(ip_address, found) if address.version == version]
        records = [write_record(kind, address.packed) for address in addresses[:_MAX_ANSWERS]]
        self._transport.sendto(write_reply(query, code, question, records), client)

    async def _look_up(self, name: str) -> tuple[int, list[str]]:
        status, reader, writer = await ask_gateway("RESOLVE", name)
        with contextlib.closing(writer):
            if status != 200:
                return _SERVER_FAILURE if status > 502 else _NO_SUCH_NAME, []
            answer = json.loads(await reader.read())
        if answer["ports"]:
            return _NO_ERROR, [await self._listeners.open(name, answer["ports"])]
        return _NO_ERROR, answer["addresses"]


async def main() -> None:
    await asyncio.get_running_loop().create_datagram_endpoint(NameServer, ("127.0.0.1", 53))
    if "--reconnect" not in sys.argv:
        await keep_alive()
        return
    # A pod outlives its gateway when another replica takes it over.
    signal.signal(signal.SIGTERM, lambda *_: os._exit(0))
    while True:
        with contextlib.suppress(OSError, EOFError, SystemExit):
            await keep_alive()
        await asyncio.sleep(0.5)


async def keep_alive() -> None:
    """Holds a connection to the proxy open, so that each side knows that the other is alive."""
    status, reader, writer = await ask_gateway("ATTEND", "*")
    with contextlib.closing(writer):
        if status != 200:
            raise SystemExit(f"The proxy answered {status}.")
        await reader.read()


if __name__ == "__main__":
    asyncio.run(main())

"""Routes pods' proxy connections to their gateways, which may be on any replica."""

import asyncio
import contextlib
from collections import Counter

import h11

from selu_bridge.egress import messages, proxy
from selu_bridge.egress.streams import copy, race, write
from selu_bridge.runtimes.base import RuntimeFault
from selu_bridge.state.replicas import Replicas

_CONNECT_SECONDS = 5


class ProxyRouter:
    """Listens at the one proxy address that all pods use, and routes by proxy password."""

    def __init__(self, replicas: Replicas) -> None:
        self._replicas = replicas
        self._server: asyncio.Server | None = None
        self._tasks: set[asyncio.Task[None]] = set()
        self._connections: Counter[str] = Counter()
        # The open connections, except relays' keep-alives.
        self._open: set[asyncio.StreamWriter] = set()

    @property
    def has_connections(self) -> bool:
        return bool(self._open)

    async def open(self, port: int) -> None:
        try:
            self._server = await asyncio.start_server(self._accept, self._replicas.own.host, port)
        except OSError as error:
            raise RuntimeFault(f"The proxy cannot listen on port {port}: {error}.") from error

    async def close(self) -> None:
        if self._server:
            self._server.close()
        for task in self._tasks:
            task.cancel()
        await asyncio.gather(*self._tasks, return_exceptions=True)

    def _accept(self, reader: asyncio.StreamReader, writer: asyncio.StreamWriter) -> None:
        peer = (writer.get_extra_info("peername") or [""])[0]
        if self._connections[peer] >= 2 * proxy.MAX_CONNECTIONS:
            writer.transport.abort()
            return
        self._connections[peer] += 1
        self._open.add(writer)
        task = asyncio.create_task(self._serve(peer, reader, writer))
        self._tasks.add(task)
        task.add_done_callback(self._tasks.remove)

    async def _serve(
        self, peer: str, reader: asyncio.StreamReader, writer: asyncio.StreamWriter
    ) -> None:
        faults = (OSError, EOFError, asyncio.LimitOverrunError, h11.ProtocolError)
        try:
            with contextlib.closing(writer), contextlib.suppress(*faults):
                await self._connect(reader, writer)
        finally:
            self._connections -= Counter([peer])
            self._open.discard(writer)

    async def _connect(self, reader: asyncio.StreamReader, writer: asyncio.StreamWriter) -> None:
        head = await asyncio.wait_for(reader.readuntil(b"\r\n\r\n"), proxy.HEAD_SECONDS)
        if head.startswith(b"ATTEND "):
            self._open.discard(writer)
        parser = h11.Connection(h11.SERVER)
        parser.receive_data(head)
        request = parser.next_event()
        password = messages.proxy_password(request) if isinstance(request, h11.Request) else None
        if password is None:
            await write(writer, messages.text_response(407, proxy.NEEDS_PASSWORD))
            return
        gateway = await asyncio.to_thread(self._replicas.gateway, password.decode("latin-1"))
        if gateway is None:
            text = "No sidecar attends to this pod until its next call, or the password is wrong."
            await write(writer, messages.text_response(503, text))
            return
        opening = asyncio.open_connection(*gateway)
        gateway_reader, gateway_writer = await asyncio.wait_for(opening, _CONNECT_SECONDS)
        with contextlib.closing(gateway_writer):
            await write(gateway_writer, head)
            directions = copy(reader, gateway_writer), _copy_to_pod(gateway_reader, writer)
            await race(asyncio.FIRST_EXCEPTION, *directions)


async def _copy_to_pod(gateway: asyncio.StreamReader, pod: asyncio.StreamWriter) -> None:
    await copy(gateway, pod)
    # The gateway enforces the idle timeouts, but cannot close our connection to the pod.
    asyncio.get_running_loop().call_later(proxy.HALF_CLOSED_SECONDS, pod.close)

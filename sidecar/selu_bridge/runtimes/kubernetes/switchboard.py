"""The one proxy address that pods know. It leads each to its gateway, on whichever replica."""

import asyncio
import contextlib
from collections import Counter

import h11

from selu_bridge.egress import messages, proxy
from selu_bridge.egress.streams import CHUNK_BYTES, finish, race, write
from selu_bridge.replicas import Replicas
from selu_bridge.runtimes.base import RuntimeFault

_CONNECT_SECONDS = 5


class Switchboard:
    def __init__(self, replicas: Replicas) -> None:
        self._replicas = replicas
        self._server: asyncio.Server | None = None
        self._tasks: set[asyncio.Task[None]] = set()
        self._connections: Counter[str] = Counter()
        # Apart from those on which a relay only attends.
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
            await write(writer, messages.own_answer(407, proxy.NEEDS_PASSWORD))
            return
        gateway = await asyncio.to_thread(self._replicas.gateway, password.decode("latin-1"))
        if gateway is None:
            text = "No sidecar attends to this pod until its next call, or the password is wrong."
            await write(writer, messages.own_answer(503, text))
            return
        opening = asyncio.open_connection(*gateway)
        far_reader, far_writer = await asyncio.wait_for(opening, _CONNECT_SECONDS)
        with contextlib.closing(far_writer):
            await write(far_writer, head)
            await race(
                asyncio.FIRST_EXCEPTION, _copy(reader, far_writer), _answer(far_reader, writer)
            )


async def _copy(source: asyncio.StreamReader, target: asyncio.StreamWriter) -> None:
    while data := await source.read(CHUNK_BYTES):
        await write(target, data)
    finish(target)


async def _answer(gateway: asyncio.StreamReader, pod: asyncio.StreamWriter) -> None:
    await _copy(gateway, pod)
    # The gateway has its own limits on silence, but cannot end our side of a connection.
    asyncio.get_running_loop().call_later(proxy.HALF_CLOSED_SECONDS, pod.close)

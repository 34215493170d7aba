"""One connection to the proxy, from its first request to its end."""

import asyncio
import contextlib
import hmac
from collections.abc import AsyncIterator

import h11

from selu_bridge.egress import messages
from selu_bridge.egress.dialer import Dialer, ProxyError, Upstream
from selu_bridge.egress.messages import Peer, Target
from selu_bridge.egress.relay_desk import RelayDesk
from selu_bridge.egress.streams import CHUNK_BYTES, finish, race, write

MAX_CONNECTIONS = 128
HEAD_SECONDS = 30.0
# A mail client may wait in silence for 29 minutes.
IDLE_SECONDS = 1800.0
# Once one side has finished sending.
HALF_CLOSED_SECONDS = 60.0
NEEDS_PASSWORD = "The proxy needs the password in HTTP_PROXY."  # noqa: S105
_LINGER_SECONDS = 2


class Conversation:
    def __init__(
        self,
        dialer: Dialer,
        desk: RelayDesk,
        secret: str,
        client: Peer,
        is_over_cap: bool,
    ) -> None:
        self._dialer = dialer
        self._desk = desk
        self._secret = secret.encode()
        self._client = client
        self._is_over_cap = is_over_cap
        self._has_answered = False
        self._idle_seconds = IDLE_SECONDS
        self._silence = asyncio.timeout(None)

    async def run(self) -> None:
        try:
            while await self._serve_request():
                self._client.http.start_next_cycle()
        except ProxyError as error:
            await self._refuse(error.status, str(error))
        except h11.ProtocolError as error:
            # Not h11's own text, which may quote the password.
            await self._refuse(error.error_status_hint, "The request is malformed or too large.")
        finish(self._client.writer)
        # Closing with unread data resets the connection, and the answer would be lost.
        with contextlib.suppress(TimeoutError):
            async with asyncio.timeout(_LINGER_SECONDS):
                while await self._client.reader.read(CHUNK_BYTES):
                    pass

    async def _refuse(self, status: int, text: str) -> None:
        if not self._has_answered:
            async with asyncio.timeout(HEAD_SECONDS):
                await write(self._client.writer, messages.own_answer(status, text))

    async def _serve_request(self) -> bool:
        """True if another request may follow."""
        self._has_answered = False
        async with asyncio.timeout(HEAD_SECONDS):
            request = await self._client.receive()
        if not isinstance(request, h11.Request):
            return False
        self._authenticate(request)
        if request.method == b"ATTEND":
            await self._desk.attend(self._client)
            return False
        if self._is_over_cap:
            raise ProxyError(503, f"A container may hold {MAX_CONNECTIONS} connections at once.")
        if request.method == b"RESOLVE":
            await self._desk.resolve(self._client, request)
            return False
        target = Target.of(request)
        async with self._connect(target) as upstream:
            if request.method == b"CONNECT":
                await self._tunnel(upstream)
                return False
            await self._forward(messages.for_upstream(request, target), upstream)
        return self._client.http.our_state is self._client.http.their_state is h11.DONE

    def _authenticate(self, request: h11.Request) -> None:
        password = messages.proxy_password(request)
        if password is None:
            raise ProxyError(407, NEEDS_PASSWORD)
        if not hmac.compare_digest(password, self._secret):
            raise ProxyError(403, "The proxy password is wrong.")

    @contextlib.asynccontextmanager
    async def _connect(self, target: Target) -> AsyncIterator[Upstream]:
        task = asyncio.current_task()
        assert task  # noqa: S101 - for the type checker
        async with self._dialer.connect(target.host, target.port, task.cancel) as upstream:
            self._silence = asyncio.timeout(self._idle_seconds)
            try:
                async with self._silence:
                    yield upstream
            except TimeoutError:
                raise ProxyError(504, f"{upstream.label} fell silent.") from None

    def _note_data(self, upstream: Upstream) -> None:
        self._dialer.note_contact(upstream)
        self._restart_clock()

    def _restart_clock(self) -> None:
        if not self._silence.expired():
            self._silence.reschedule(asyncio.get_running_loop().time() + self._idle_seconds)

    async def _tunnel(self, upstream: Upstream) -> None:
        self._has_answered = True
        await write(self._client.writer, b"HTTP/1.1 200 Connection established\r\n\r\n")
        await write(upstream.writer, self._client.http.trailing_data[0])
        await race(
            asyncio.FIRST_EXCEPTION,
            self._copy(self._client.reader, upstream.writer, upstream),
            self._copy(upstream.reader, self._client.writer, upstream),
        )
        upstream.writer.close()
        await upstream.writer.wait_closed()

    async def _copy(
        self, source: asyncio.StreamReader, target: asyncio.StreamWriter, upstream: Upstream
    ) -> None:
        while data := await source.read(CHUNK_BYTES):
            self._note_data(upstream)
            await write(target, data)
        finish(target)
        self._note_half_close()

    def _note_half_close(self) -> None:
        self._idle_seconds = HALF_CLOSED_SECONDS
        self._restart_clock()

    async def _forward(self, request: h11.Request, upstream: Upstream) -> None:
        server = Peer(h11.CLIENT, upstream.reader, upstream.writer)
        # Both at once: a server may answer before it has read the body, or ask for the body first.
        await race(
            asyncio.FIRST_COMPLETED,
            self._upload(request, server, upstream),
            self._download(server, upstream),
        )

    async def _upload(self, request: h11.Request, server: Peer, upstream: Upstream) -> None:
        """Never returns: the exchange lasts until the answer is through."""
        # A server that stops reading may still have answered.
        with contextlib.suppress(OSError):
            await server.send(request)
            await self._client.pass_body(server, lambda: self._note_data(upstream))
        if early := await self._client.reader.read(1):
            self._client.http.receive_data(early)
        else:
            self._note_half_close()
        await asyncio.Event().wait()

    async def _download(self, server: Peer, upstream: Upstream) -> None:
        try:
            while isinstance(head := await server.receive(), h11.InformationalResponse):
                if self._client.http.their_http_version != b"1.0":
                    await self._pass_head(head)
            if not isinstance(head, h11.Response):
                raise ConnectionResetError
            self._has_answered = True
            self._note_data(upstream)
            await self._pass_head(head)
            await server.pass_body(self._client, lambda: self._note_data(upstream))
        except (h11.ProtocolError, OSError):
            raise ProxyError(502, f"{upstream.label} gave no valid HTTP answer.") from None

    async def _pass_head(self, head: h11.Response | h11.InformationalResponse) -> None:
        headers = messages.end_to_end(head)
        await self._client.send(
            type(head)(status_code=head.status_code, reason=head.reason, headers=headers)
        )

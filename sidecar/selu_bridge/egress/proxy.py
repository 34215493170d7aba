"""The HTTP proxy protocol: authentication, CONNECT tunnels and forwarded requests."""

import asyncio
import contextlib
import hmac
import json
from collections.abc import AsyncIterator

import h11

from selu_bridge.egress import messages
from selu_bridge.egress.dialer import Dialer, ProxyError, Upstream
from selu_bridge.egress.messages import Peer, Target
from selu_bridge.egress.streams import CHUNK_BYTES, copy, race, write, write_eof

MAX_CONNECTIONS = 128
HEAD_SECONDS = 30.0
# A mail client may wait in silence for 29 minutes.
IDLE_SECONDS = 1800.0
# The idle time allowed once one side has finished sending.
HALF_CLOSED_SECONDS = 60.0
NEEDS_PASSWORD = "The proxy needs the password in HTTP_PROXY."  # noqa: S105
_LINGER_SECONDS = 2


class ClientConnection:
    """Serves one client's connection to the proxy, from its first request to its end."""

    def __init__(self, client: Peer, dialer: Dialer, relay_up: asyncio.Event, secret: str) -> None:
        self._client = client
        self._dialer = dialer
        self._relay_is_up = relay_up
        self._secret = secret.encode()
        self._has_answered = False
        self._idle_seconds = IDLE_SECONDS
        self._idle_timeout = asyncio.timeout(None)

    async def run(self, is_over_limit: bool) -> None:
        try:
            while await self._serve_request(is_over_limit):
                self._client.http.start_next_cycle()
        except ProxyError as error:
            await self._refuse(error.status, str(error))
        except h11.ProtocolError as error:
            # h11's own message is not used, as it may quote the password.
            await self._refuse(error.error_status_hint, "The request is malformed or too large.")
        write_eof(self._client.writer)
        # Drain first: closing with unread data resets the connection, and loses the answer.
        with contextlib.suppress(TimeoutError):
            async with asyncio.timeout(_LINGER_SECONDS):
                while await self._client.reader.read(CHUNK_BYTES):
                    pass

    async def _refuse(self, status: int, text: str) -> None:
        if not self._has_answered:
            async with asyncio.timeout(HEAD_SECONDS):
                await write(self._client.writer, messages.text_response(status, text))

    async def _serve_request(self, is_over_limit: bool) -> bool:
        """Serves one request, and returns whether another may follow on this connection."""
        self._has_answered = False
        async with asyncio.timeout(HEAD_SECONDS):
            request = await self._client.receive()
        if not isinstance(request, h11.Request):
            return False
        self._authenticate(request)
        # ATTEND and RESOLVE are the relay's own methods. The capability knows the password too,
        # so they reveal nothing that DNS would not.
        if request.method == b"ATTEND":
            await self._keep_relay_alive()
            return False
        if is_over_limit:
            raise ProxyError(503, f"A container may hold {MAX_CONNECTIONS} connections at once.")
        if request.method == b"RESOLVE":
            await self._resolve_for_relay(request)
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

    async def _keep_relay_alive(self) -> None:
        """Counts the relay as up for as long as it holds this connection open."""
        if self._relay_is_up.is_set():
            raise ProxyError(409, "There is a relay already.")
        self._relay_is_up.set()
        try:
            await write(self._client.writer, b"HTTP/1.1 200 OK\r\n\r\n")
            await self._client.reader.read(1)
        finally:
            self._relay_is_up.clear()

    async def _resolve_for_relay(self, request: h11.Request) -> None:
        """Answers with the ports to listen on for a listed name, or else its real addresses."""
        host = Target.parse(request.target.decode("latin-1"), 0).host
        ports = sorted(self._dialer.policy.relayed_ports(host))
        addresses = [] if ports else [str(found) for found in await self._dialer.look_up(host)]
        answer = json.dumps({"ports": ports, "addresses": addresses})
        await write(self._client.writer, messages.text_response(200, answer))

    @contextlib.asynccontextmanager
    async def _connect(self, target: Target) -> AsyncIterator[Upstream]:
        task = asyncio.current_task()
        assert task  # noqa: S101 - for the type checker
        async with self._dialer.connect(target.host, target.port, task.cancel) as upstream:
            self._idle_timeout = asyncio.timeout(self._idle_seconds)
            try:
                async with self._idle_timeout:
                    yield upstream
            except TimeoutError:
                raise ProxyError(504, f"{upstream.label} fell silent.") from None

    def _note_data(self, upstream: Upstream) -> None:
        self._dialer.note_contact(upstream)
        self._reset_idle_timeout()

    def _reset_idle_timeout(self) -> None:
        if not self._idle_timeout.expired():
            self._idle_timeout.reschedule(asyncio.get_running_loop().time() + self._idle_seconds)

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
        await copy(source, target, lambda: self._note_data(upstream))
        self._note_half_close()

    def _note_half_close(self) -> None:
        self._idle_seconds = HALF_CLOSED_SECONDS
        self._reset_idle_timeout()

    async def _forward(self, request: h11.Request, upstream: Upstream) -> None:
        server = Peer(h11.CLIENT, upstream.reader, upstream.writer)
        # Both at once: a server may answer before it has read the body, or ask for the body first.
        await race(
            asyncio.FIRST_COMPLETED,
            self._upload(request, server, upstream),
            self._download(server, upstream),
        )

    async def _upload(self, request: h11.Request, server: Peer, upstream: Upstream) -> None:
        """Sends the request, then waits to be cancelled once the response is complete."""
        # A server that stops reading may still have answered.
        with contextlib.suppress(OSError):
            await server.send(request)
            await self._client.forward_body(server, lambda: self._note_data(upstream))
        if early := await self._client.reader.read(1):
            self._client.http.receive_data(early)
        else:
            self._note_half_close()
        await asyncio.Event().wait()

    async def _download(self, server: Peer, upstream: Upstream) -> None:
        try:
            while isinstance(head := await server.receive(), h11.InformationalResponse):
                if self._client.http.their_http_version != b"1.0":
                    await self._forward_head(head)
            if not isinstance(head, h11.Response):
                raise ConnectionResetError
            self._has_answered = True
            self._note_data(upstream)
            await self._forward_head(head)
            await server.forward_body(self._client, lambda: self._note_data(upstream))
        except (h11.ProtocolError, OSError):
            raise ProxyError(502, f"{upstream.label} gave no valid HTTP answer.") from None

    async def _forward_head(self, head: h11.Response | h11.InformationalResponse) -> None:
        headers = messages.end_to_end_headers(head)
        await self._client.send(
            type(head)(status_code=head.status_code, reason=head.reason, headers=headers)
        )

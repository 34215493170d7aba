"""Reads, rewrites and writes the HTTP messages that pass through the proxy."""

import asyncio
import base64
import re
from collections.abc import Callable
from dataclasses import dataclass
from http import HTTPStatus

import h11

from selu_bridge.egress.dialer import ProxyError
from selu_bridge.egress.hosts import HostRule
from selu_bridge.egress.streams import CHUNK_BYTES, write

MAX_HEADER_BYTES = 64 * 1024

Headers = list[tuple[bytes, bytes]]

_URL = re.compile(r"([a-z][a-z0-9+.-]*)://(?:[^/?#]*@)?([^/?#]*)([^#]*)", re.IGNORECASE)
_HOP_BY_HOP = {b"connection", b"keep-alive", b"te", b"trailer", b"upgrade"}
_FRAMING = {b"content-length", b"transfer-encoding"}


@dataclass
class Peer:
    """One side of a proxied exchange, the client or the server, with its HTTP parser."""

    role: type[h11.CLIENT] | type[h11.SERVER]
    reader: asyncio.StreamReader
    writer: asyncio.StreamWriter

    def __post_init__(self) -> None:
        self.http = h11.Connection(self.role, MAX_HEADER_BYTES)

    async def receive(self) -> object:
        while (event := self.http.next_event()) is h11.NEED_DATA:
            # Read a head in small pieces: h11 checks its size only while it is incomplete.
            is_head = self.http.their_state in (h11.IDLE, h11.SEND_RESPONSE)
            self.http.receive_data(await self.reader.read(4096 if is_head else CHUNK_BYTES))
        return event

    async def send(self, event: h11.Event) -> None:
        await write(self.writer, self.http.send(event) or b"")

    async def forward_body(self, target: "Peer", on_data: Callable[[], None]) -> None:
        while isinstance(event := await self.receive(), h11.Data):
            on_data()
            await target.send(event)
        await target.send(h11.EndOfMessage())


@dataclass(frozen=True)
class Target:
    """The host, port and path that a proxy request asks for."""

    host: str
    port: int
    path: str = ""

    @classmethod
    def of(cls, request: h11.Request) -> "Target":
        text = request.target.decode("latin-1")
        if request.method == b"CONNECT":
            return cls.parse(text, 443)
        if not (url := _URL.match(text)):
            # Refuse any other form, from which a lenient server could read a different host.
            if text != "*" and not text.startswith("/"):
                raise ProxyError(400, "The request names neither an http:// URL nor a path.")
            return cls.parse(header(request, b"host").decode("latin-1"), 80, text)
        if url[1].lower() != "http":
            raise ProxyError(400, "Only http:// URLs are forwarded. Use CONNECT for all else.")
        return cls.parse(url[2], 80, url[3] if url[3].startswith("/") else f"/{url[3]}")

    @classmethod
    def parse(cls, authority: str, default_port: int, path: str = "") -> "Target":
        try:
            rule = HostRule.parse(authority)
            if rule.is_wildcard:
                raise ValueError
        except ValueError:
            raise ProxyError(400, "The request names no valid host and port.") from None
        return cls(rule.host, rule.port or default_port, path)


def header(request: h11.Request, name: bytes) -> bytes:
    return next((value for found, value in request.headers if found == name), b"")


def proxy_password(request: h11.Request) -> bytes | None:
    scheme, _, encoded = header(request, b"proxy-authorization").partition(b" ")
    if scheme.lower() != b"basic":
        return None
    try:
        return base64.b64decode(encoded).partition(b":")[2]
    except ValueError:
        return None


def end_to_end_headers(message: h11.Request | h11.Response | h11.InformationalResponse) -> Headers:
    dropped = set(_HOP_BY_HOP)
    for name, value in message.headers:
        if name == b"connection":
            dropped |= {token.strip() for token in value.lower().split(b",")} - _FRAMING
        elif name == b"transfer-encoding":
            # With both headers, the two ends could disagree on where the next request starts.
            dropped.add(b"content-length")
        elif name.startswith(b"proxy-"):
            dropped.add(name)
    return [pair for pair in message.headers.raw_items() if pair[0].lower() not in dropped]


def for_upstream(request: h11.Request, target: Target) -> h11.Request:
    # Force Host to the checked host, so that a shared server cannot be asked for another site.
    host = HostRule(target.host, None if target.port == 80 else target.port)
    headers = [(b"Host", str(host).encode()), (b"Connection", b"close")]
    headers += [pair for pair in end_to_end_headers(request) if pair[0].lower() != b"host"]
    return h11.Request(method=request.method, target=target.path.encode("latin-1"), headers=headers)


def text_response(status: int, text: str) -> bytes:
    """Builds a complete plain-text response that closes the connection."""
    body = f"{text}\n".encode()
    challenge = 'Proxy-Authenticate: Basic realm="selu-bridge"\r\n' if status == 407 else ""
    head = (
        f"HTTP/1.1 {status} {HTTPStatus(status).phrase}\r\n{challenge}"
        f"Content-Type: text/plain; charset=utf-8\r\nContent-Length: {len(body)}\r\n"
        "Connection: close\r\n\r\n"
    )
    return head.encode() + body

"""Policies, mock servers and a raw client for the tests of the egress proxy and relay."""

import asyncio
import base64
import contextlib
import socket
import socketserver
import threading

import uvloop

from selu_bridge.egress.hosts import HostRule
from selu_bridge.egress.policy import Policy

# Stands for a public address. No test dials it.
PUBLIC = "93.184.215.14"


def policy(allowed="", denied="", private="", allows_any=False):
    """Each list of rules is separated by spaces."""
    rules = lambda text: tuple(map(HostRule.parse, text.split()))
    return Policy(rules(allowed), allows_any, rules(denied), rules(private))


@contextlib.contextmanager
def background_loop():
    """Yields a function that runs a coroutine on a loop like the sidecar's."""
    loop, unhandled = uvloop.new_event_loop(), []
    loop.set_exception_handler(lambda _, context: unhandled.append(context))
    thread = threading.Thread(target=loop.run_forever, daemon=True)
    thread.start()
    try:
        yield lambda work: asyncio.run_coroutine_threadsafe(work, loop).result(120)
    finally:
        loop.call_soon_threadsafe(loop.stop)
        thread.join()
        loop.close()
    assert not unhandled, unhandled


def mail(connection):
    """Speaks first, as a mail server does, and then echoes."""
    connection.sendall(b"220 ready\r\n")
    while data := connection.recv(65536):
        connection.sendall(data)
    connection.sendall(b"221 bye\r\n")


@contextlib.contextmanager
def tcp_server(talk):
    """On loopback. It has a `port`, and lists its `visitors`."""

    class Handler(socketserver.BaseRequestHandler):
        def handle(self):
            server.visitors.append(self.client_address)
            with contextlib.suppress(OSError):
                talk(self.request)

    with socketserver.ThreadingTCPServer(("127.0.0.1", 0), Handler) as server:
        server.daemon_threads, server.visitors, server.port = True, [], server.server_address[1]
        threading.Thread(target=server.serve_forever, args=[0.02], daemon=True).start()
        try:
            yield server
        finally:
            server.shutdown()


class Client:
    """Speaks to one gateway byte by byte."""

    def __init__(self, gateway):
        self.gateway = gateway
        self.links = []

    def connect(self):
        self.links.append(socket.create_connection((self.gateway.host, self.gateway.port), 30))
        return self.links[-1]

    def head(self, line, *headers, password=True):
        password = self.gateway.secret if password is True else password
        if password is not None:
            login = base64.b64encode(f"selu:{password}".encode()).decode()
            headers += (f"Proxy-Authorization: Basic {login}",)
        return "\r\n".join([line, *headers, "", ""]).encode()

    def send(self, line, *headers, body=b"", **options):
        link = self.connect()
        link.sendall(self.head(line, *headers, **options) + body)
        return link

    def ask(self, line, *headers, **options):
        """The status and the rest of an answer after which the connection ends."""
        answer = read_all(self.send(line, *headers, **options)).decode()
        return int(answer.split()[1]), answer

    def tunnel(self, target):
        link = self.send(f"CONNECT {target} HTTP/1.0")
        assert read_until(link, b"220 ready\r\n").startswith(b"HTTP/1.1 200 ")
        return link


def read_until(link, ending):
    data = b""
    while not data.endswith(ending):
        byte = link.recv(1)
        assert byte, f"it ended after {data!r}"
        data += byte
    return data


def read_all(link):
    with link.makefile("rb") as stream:
        return stream.read()

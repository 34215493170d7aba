"""A stub resolver, mock servers and gateways, so that no test reaches a real host."""

import socket
from contextlib import ExitStack

import pytest

from selu_bridge.egress import dialer
from selu_bridge.egress.gateway import Gateway
from selu_bridge.runtimes.conventions import GRPC_PORT
from support.network.proxy import PUBLIC, Client, background_loop, mail, tcp_server
from support.network.resolver import StubResolver


@pytest.fixture(scope="module")
def run():
    with background_loop() as run:
        yield run


@pytest.fixture(autouse=True)
def resolver(tmp_path, monkeypatch):
    names = dict.fromkeys(["mock.test", "shop.test", "eu.mail.shop.test"], "127.0.0.1")
    stub = StubResolver(tmp_path / "resolver", names | {"public.test": PUBLIC})
    monkeypatch.setattr(socket, "getaddrinfo", stub.getaddrinfo)
    return stub


@pytest.fixture(autouse=True)
def dialled(monkeypatch):
    """The addresses that the proxy chose. Only 127.0.0.1, where our mocks are, is really dialled."""
    addresses, dial = [], dialer.dial

    async def only_mocks(address, port):
        addresses.append(str(address))
        if str(address) != "127.0.0.1":
            raise ConnectionRefusedError("not one of the test's own")
        return await dial(address, port)

    monkeypatch.setattr(dialer, "dial", only_mocks)
    return addresses


@pytest.fixture
def serve():
    with ExitStack() as stack:

        def serve(talk=mail):
            server = stack.enter_context(tcp_server(talk))
            # In a container, that port reaches the capability itself and not the relay.
            return serve(talk) if server.port == GRPC_PORT else server

        yield serve


@pytest.fixture
def open_gateway(run):
    """Takes a policy, and returns a client of a gateway on loopback."""
    clients = []

    def open_gateway(rules, client="127.0.0.1"):
        clients.append(Client(Gateway(rules)))
        run(clients[-1].gateway.open("127.0.0.1", 0, client))
        return clients[-1]

    yield open_gateway
    for client in clients:
        run(client.gateway.close())
        for link in client.links:
            link.close()

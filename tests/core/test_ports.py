"""A port that is chosen for a server is still free when that server starts."""

import socket

import pytest

from selu_bridge.core import ports
from selu_bridge.core.errors import BridgeError

# Linux's default. Other systems start higher.
FIRST_EPHEMERAL_PORT = 32768


def test_no_port_is_given_twice_or_is_one_that_the_kernel_gives_to_connections():
    chosen = [ports.free_port() for _ in range(1000)]

    assert len(set(chosen)) == len(chosen)
    assert max(chosen) < FIRST_EPHEMERAL_PORT


def test_a_port_that_is_taken_on_any_address_is_not_free(monkeypatch):
    with socket.create_server(("127.0.0.2", 0)) as server:
        monkeypatch.setattr(ports, "PORTS", [server.getsockname()[1]])

        with pytest.raises(BridgeError, match=r"No port from .* is free"):
            ports.free_port()

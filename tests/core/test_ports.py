"""A port that is chosen for a server is still free when that server starts."""

import socket
import subprocess
import sys
from pathlib import Path

import pytest

from selu_bridge.core import ports
from selu_bridge.core.errors import BridgeError

# Linux's default. Other systems start higher.
FIRST_EPHEMERAL_PORT = 32768


def choose_in_another_process(port):
    code = f"from selu_bridge.core import ports; ports.PORTS = [{port}]; ports.free_port()"
    return subprocess.run([sys.executable, "-c", code], capture_output=True, text=True)


def test_no_port_is_given_twice_or_is_one_that_the_kernel_gives_to_connections():
    chosen = [ports.free_port() for _ in range(1000)]

    assert len(set(chosen)) == len(chosen)
    assert max(chosen) < FIRST_EPHEMERAL_PORT


def test_a_port_that_is_taken_on_any_address_is_not_free(monkeypatch):
    with socket.create_server(("127.0.0.2", 0)) as server:
        monkeypatch.setattr(ports, "PORTS", [server.getsockname()[1]])

        with pytest.raises(BridgeError, match=r"No port from .* is free"):
            ports.free_port()


def test_another_process_cannot_choose_a_port_whose_server_has_not_started_yet():
    port = ports.free_port()

    assert f"No port from {port} to {port} is free" in choose_in_another_process(port).stderr
    with socket.create_server(("", port)) as server:
        assert server.getsockname()[1] == port


def test_reservations_do_not_use_up_the_open_files():
    def open_files_after(choices):
        for _ in range(choices):
            ports.free_port()
        return len(list(Path("/dev/fd").iterdir()))

    # Other tests' threads may close a file meanwhile, or open a few.
    assert open_files_after(100) + 20 > open_files_after(500)

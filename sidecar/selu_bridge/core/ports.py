"""Chooses ports for servers that bind them a moment later."""

import contextlib
import itertools
import secrets
import socket

from selu_bridge.core.errors import BridgeError

# Below the ports that the kernel gives to outgoing connections, which could take one meanwhile.
PORTS = range(20000, 30000)
# In turn, so that no port is chosen twice, and from a random one, so that processes differ.
_counter = itertools.count(secrets.randbelow(len(PORTS)))


def free_port() -> int:
    """Returns a port that is unused on every address of this machine."""
    for _ in PORTS:
        port = PORTS[next(_counter) % len(PORTS)]
        with socket.socket() as probe, contextlib.suppress(OSError):
            probe.bind(("", port))
            return port
    raise BridgeError(f"No port from {PORTS[0]} to {PORTS[-1]} is free.")

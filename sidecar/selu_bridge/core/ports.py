"""Chooses ports for servers that bind them a moment later."""

import contextlib
import itertools
import os
import secrets
import socket
from collections import deque

from selu_bridge.core.errors import BridgeError

# Below the ports that the kernel gives to outgoing connections, which could take one meanwhile.
PORTS = range(20000, 30000)
# In turn, so that no port is chosen twice, and from a random one, so that processes differ.
_counter = itertools.count(secrets.randbelow(len(PORTS)))
# Each reservation is an open file, so only the newest are kept.
_MAX_RESERVATIONS = 64
_reservations: deque[int] = deque()


def free_port() -> int:
    """Returns a TCP port that is unused on every address, and that no other process has chosen."""
    for _ in PORTS:
        port = PORTS[next(_counter) % len(PORTS)]
        with contextlib.suppress(OSError):
            _reserve(port)
            return port
    raise BridgeError(f"No port from {PORTS[0]} to {PORTS[-1]} is free.")


def _reserve(port: int) -> None:
    """Holds the UDP port of the same number as a lock between processes. The TCP one stays free."""
    with socket.socket(type=socket.SOCK_DGRAM) as lock, socket.socket() as probe:
        # The lock comes first, so that the probe is never in the way of another process's server.
        lock.bind(("127.0.0.1", port))
        probe.bind(("", port))
        _reservations.append(lock.detach())
    if len(_reservations) > _MAX_RESERVATIONS:
        os.close(_reservations.popleft())

"""Starts a server as a child process, waits until it is ready and stops it."""

import socket
import time
from collections.abc import Callable, Mapping, Sequence
from pathlib import Path

from selu_bridge.core.errors import BridgeError
from selu_bridge.core.processes import Child

_START_SECONDS = 90
_STOP_SECONDS = 30


class Daemon:
    """A server process that writes its output to a log file. Creating it starts it."""

    def __init__(
        self,
        command: Sequence[str | Path],
        environment: Mapping[str, str],
        log: Path,
        is_ready: Callable[[], bool],
    ) -> None:
        self.log = log
        self._is_ready = is_ready
        self._command = command
        self._environment = environment
        self.start()

    def start(self) -> None:
        with self.log.open("ab") as output:
            self._child = Child(self._command, output, self._environment)
        self.process = self._child.process

    def wait_until_ready(self) -> None:
        deadline = time.monotonic() + _START_SECONDS
        while not self._is_ready():
            if self.process.poll() is not None or time.monotonic() > deadline:
                tail = "\n".join(self.log.read_text(errors="replace").splitlines()[-15:])
                raise BridgeError(f"{self.log.stem} did not start:\n{tail}")
            time.sleep(0.05)

    def stop(self) -> None:
        self._child.stop(_STOP_SECONDS)


def accepts(address: Path | int) -> bool:
    """Whether something listens on a socket file, or on a port of the loopback."""
    with socket.socket(socket.AF_UNIX if isinstance(address, Path) else socket.AF_INET) as probe:
        target = str(address) if isinstance(address, Path) else ("127.0.0.1", address)
        return probe.connect_ex(target) == 0

"""Runs schemas in another process, since only a process can be stopped in the middle of one."""

import contextlib
import json
import os
import socket
import subprocess
import sys
from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from typing import Any

from selu_bridge.core.errors import BridgeError
from selu_bridge.core.jsontext import JsonObject
from selu_bridge.core.limits import MIB, Limits

# What Python may need to start. The rest of the environment can hold secrets.
_INHERITED = ("PYTHONHOME", "LD_LIBRARY_PATH")
_BASE_MEMORY = 256 * MIB
_MEMORY_PER_JSON_BYTE = 32
# For a worker that gets no CPU time, and so never reaches its own deadline.
_SILENT_SECONDS = 60


class WorkerError(BridgeError):
    """A worker did not start or fell silent. This says nothing about the schema or the value."""


@dataclass(frozen=True)
class Answer:
    """A worker's last verdict."""

    # None if time or memory ran out before the first verdict.
    complaints: list[str] | None = None
    converted: Any = None
    # Where the fault is, if the schema itself is invalid.
    location: list[str | int] = field(default_factory=list)
    seconds: float = 0


class SchemaWorker:
    """One worker process, started when it is needed. Its methods block, apart from `kill`."""

    def __init__(self, limits: Limits) -> None:
        self._seconds = limits.check_seconds
        self._memory = _BASE_MEMORY + _MEMORY_PER_JSON_BYTE * limits.max_json_bytes
        self._process: subprocess.Popen[bytes] | None = None
        self._open = contextlib.ExitStack()

    def ask(
        self, schema: bytes, value: bytes = b"", whole: str = "", converts: bool = False
    ) -> Answer:
        """Validates the value, which `whole` names. Without one, it only compiles the schema."""
        options = json.dumps({"seconds": self._seconds, "whole": whole, "converts": converts})
        # In JSON, a line break can only be white space.
        request = b"%b\n%b\n%b\n" % (options.encode(), schema, value.replace(b"\n", b" "))
        answer = Answer()
        try:
            if self._process is None or self._process.poll() is not None:
                self._start()
            self._link.sendall(request)
            for message in self._messages():
                if "seconds" in message:
                    if message["is_spent"]:
                        self.close()
                    return replace(answer, seconds=message["seconds"])
                answer = Answer(**message)
        except OSError as error:
            self.close()
            raise WorkerError(f"The process that checks schemas failed: {error}.") from error
        self.close()
        return replace(answer, seconds=self._seconds)

    def kill(self) -> None:
        """Makes `ask` return in another thread."""
        if process := self._process:
            process.kill()

    def close(self) -> None:
        self.kill()
        self._open.close()
        self._process = None

    def _start(self) -> None:
        self.close()
        self._link, theirs = socket.socketpair()
        self._open.enter_context(self._link).settimeout(_SILENT_SECONDS + 2 * self._seconds)
        self._lines = self._open.enter_context(self._link.makefile("rb"))
        environment = {name: os.environ[name] for name in _INHERITED if name in os.environ}
        environment["PYTHONPATH"] = os.pathsep.join(map(os.path.abspath, sys.path))
        with theirs:
            process = subprocess.Popen(
                [sys.executable, "-P", "-m", "selu_bridge.schemas.worker_main", str(self._memory)],
                stdin=subprocess.PIPE,
                stdout=theirs.fileno(),
                env=environment,
                start_new_session=True,
            )
        self._process = self._open.enter_context(process)
        if not next(self._messages(), None):
            raise OSError(f"it ended with status {process.wait()} as it started")

    def _messages(self) -> Iterator[JsonObject]:
        return (json.loads(line) for line in self._lines if line.endswith(b"\n"))

"""The program of a worker process. It compiles schemas and validates values, one at a time.

Its output is a socket. A request is three lines of JSON: options, a schema and a value. The answer
is a line for each verdict, and then a report on the work. If time or memory runs out, it dies.
"""

import fcntl
import json
import os
import resource
import signal
import socket
import sys
import time
from collections.abc import Iterator
from contextlib import suppress
from functools import lru_cache
from pathlib import Path
from typing import Any

from selu_bridge.core.jsontext import JsonObject
from selu_bridge.schemas.errors import SchemaError
from selu_bridge.schemas.validation import Validator

# A worker that has grown by more is replaced, so that the next request has enough memory.
_MAX_GROWTH_BYTES = 32 * 2**20


@lru_cache(32)
def _validator(schema: bytes) -> Validator:
    return Validator(json.loads(schema))


def _answers(options: JsonObject, schema: bytes, value: bytes) -> Iterator[JsonObject]:
    # These timers count CPU time. With no handler, the kernel ends the process wherever it is.
    signal.setitimer(signal.ITIMER_PROF, options["seconds"])
    try:
        validator = _validator(schema)
    except SchemaError as error:
        yield {"complaints": [str(error)], "location": error.location}
        return
    if not options["whole"]:
        yield {"complaints": []}
        return
    signal.setitimer(signal.ITIMER_PROF, options["seconds"])
    for verdict in validator.verdicts(json.loads(value), options["whole"], options["converts"]):
        yield verdict._asdict()


def _end_with_parent() -> None:
    """Nothing is written to the input. When it closes, the kernel sends SIGIO, which is fatal."""
    fcntl.fcntl(0, fcntl.F_SETOWN, os.getpid())
    fcntl.fcntl(0, fcntl.F_SETFL, os.O_ASYNC)


def _limit(kind: int, most: int) -> None:
    soft, hard = resource.getrlimit(kind)
    if soft == resource.RLIM_INFINITY or most < soft:
        resource.setrlimit(kind, (most, hard))


def _memory() -> int:
    with suppress(FileNotFoundError):
        return int(Path("/proc/self/statm").read_bytes().split()[0]) * resource.getpagesize()
    return 0


def main(memory_bytes: int) -> None:
    _end_with_parent()
    _limit(resource.RLIMIT_CORE, 0)
    if sys.platform == "linux":
        _limit(resource.RLIMIT_AS, memory_bytes)
    link, at_start = socket.socket(fileno=1), _memory()
    link.setblocking(True)
    lines = link.makefile("rb")

    def send(message: Any) -> None:
        link.sendall(json.dumps(message).encode() + b"\n")

    send({"ready": True})
    for options, schema, value in zip(lines, lines, lines, strict=False):
        began = time.process_time()
        for answer in _answers(json.loads(options), schema, value):
            send(answer)
        signal.setitimer(signal.ITIMER_PROF, 0)
        is_spent = _memory() > at_start + _MAX_GROWTH_BYTES
        send({"seconds": time.process_time() - began, "is_spent": is_spent})


if __name__ == "__main__":
    with suppress(MemoryError, ConnectionError):
        main(int(sys.argv[1]))

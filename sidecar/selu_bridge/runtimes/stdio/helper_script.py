"""The helper that runs beside a stdio server: it moves files in and out of the server's folder.

Where no engine offers the server's standard streams, it carries those too, through named pipes.
The file's source is passed to `python -c`, so it may import only the standard library.
"""

import contextlib
import hmac
import io
import itertools
import json
import os
import shutil
import socket
import socketserver
import stat
import struct
import sys
import tempfile
import threading
from collections.abc import Iterator
from pathlib import Path
from urllib.parse import urlsplit

# The stream's number and the length of the data, as Docker frames a container's output.
FRAME_HEADER = struct.Struct("!BxxxI")
STDOUT, STDERR = 1, 2
PIPES = (".stdin", ".stdout", ".stderr")
CHUNK_BYTES = 64 * 1024
_MAX_FILES = 2000
# So that a list of changes fits into one line of 64 KiB.
_MAX_PATH_BYTES = 700

Stamp = tuple[int, int, int]
# The files as they were last reported, by their path below the folder.
_known: dict[str, Stamp] = {}
_knowing = threading.Lock()


def _stamp(status: os.stat_result) -> Stamp:
    return status.st_size, status.st_mtime_ns, status.st_ino


def _files(folder: str) -> Iterator[tuple[str, Stamp]]:
    """Regular files only, none in a hidden folder such as .git, and none with an odd name."""
    with contextlib.suppress(OSError), os.scandir(folder) as entries:
        for entry in entries:
            is_usable = entry.name.isprintable() and len(entry.path.encode()) < _MAX_PATH_BYTES
            if entry.name.startswith(".") or not is_usable:
                continue
            if entry.is_dir(follow_symlinks=False):
                yield from _files(entry.path)
            elif entry.is_file(follow_symlinks=False):
                with contextlib.suppress(FileNotFoundError):
                    yield entry.path.removeprefix("./"), _stamp(entry.stat(follow_symlinks=False))


class RequestHandler(socketserver.StreamRequestHandler):
    """Reads the proxy's password, and then lines of JSON that each name one of its methods."""

    disable_nagle_algorithm = True

    def handle(self) -> None:
        secret = (urlsplit(os.environ["HTTP_PROXY"]).password or "").encode()
        with contextlib.suppress(OSError):
            if hmac.compare_digest(self.rfile.readline(200).strip(), secret):
                for line in self.rfile:
                    name, *arguments = json.loads(line)
                    getattr(self, name)(*arguments)

    def _answer(self, value: object) -> None:
        self.wfile.write(json.dumps(value, ensure_ascii=False).encode() + b"\n")

    def changes(self, most: int) -> None:
        """Answers with the path and size of files that are new or changed since the last time."""
        with _knowing:
            now = dict(itertools.islice(_files("."), _MAX_FILES))
            changed = [(path, one[0]) for path, one in now.items() if _known.get(path) != one]
            _known.clear()
            _known.update(now)
        self._answer(sorted(changed)[:most])

    def put(self, name: str) -> None:
        """Stores the rest of the request. Answers with why it could not, or with null."""
        try:
            with tempfile.TemporaryDirectory(prefix=".", dir=".") as scratch:
                with (draft := Path(scratch, "draft")).open("wb") as file:
                    shutil.copyfileobj(self.rfile, file)
                with _knowing:
                    _known[name] = _stamp(draft.replace(name).stat())
            self._answer(None)
        except OSError as error:
            while self.rfile.read(CHUNK_BYTES):
                pass
            self._answer(error.strerror)

    def get(self, path: str) -> None:
        """Answers with the file's size and then its bytes, or with why it cannot."""
        if path not in _known or Path(path).resolve() != Path.cwd() / path:
            self._answer("No such file")
            return
        try:
            descriptor = os.open(path, os.O_RDONLY | os.O_NONBLOCK)
        except OSError as error:
            self._answer(error.strerror)
            return
        with os.fdopen(descriptor, "rb") as file:
            status = os.fstat(descriptor)
            self._answer(status.st_size if stat.S_ISREG(status.st_mode) else 0)
            self.connection.sendall(file.read(status.st_size))

    def stdio(self) -> None:
        """Joins this connection to the server, which waits for its pipes to be opened."""
        # In the order in which the server's shell opens them, as each open waits for the other.
        stdin, stdout, stderr = map(io.FileIO, PIPES, "wrr")
        for name in PIPES:
            Path(name).unlink()
        writing = threading.Lock()

        def send(stream: int, pipe: io.FileIO) -> None:
            with contextlib.suppress(OSError):
                while data := pipe.read(CHUNK_BYTES):
                    with writing:
                        self.wfile.write(FRAME_HEADER.pack(stream, len(data)) + data)

        def receive() -> None:
            with contextlib.suppress(OSError, ValueError), stdin:
                for line in self.rfile:
                    stdin.write(line)

        errors = threading.Thread(target=send, args=[STDERR, stderr], daemon=True)
        errors.start()
        threading.Thread(target=receive, daemon=True).start()
        send(STDOUT, stdout)
        errors.join(1)
        self.connection.shutdown(socket.SHUT_RDWR)


class Server(socketserver.ThreadingTCPServer):
    """Serves each connection on a thread."""

    daemon_threads = True


def main(folder: str, host: str, port: str, *flags: str) -> None:
    os.chdir(folder)
    for name in PIPES if "--pipes" in flags else ():
        os.mkfifo(name)
    if not host and socket.has_dualstack_ipv6():
        Server.address_family = socket.AF_INET6
    Server((host, int(port)), RequestHandler).serve_forever()


if __name__ == "__main__":
    main(*sys.argv[1:])

"""What a helper pod does for the sidecar: it tries connections, or copies a volume.

This file is run as text by a bare Python, so it may import only the standard library.
A request is the secret and a line of JSON. An answer ends with the secret, so a cut one is noticed.
"""

import contextlib
import hmac
import json
import os
import signal
import socket
import socketserver
import tarfile
from typing import Any

PORT = 50051
DIAL_SECONDS = 1


def connects(host: str, port: int) -> bool:
    with contextlib.suppress(OSError), socket.create_connection((host, port), DIAL_SECONDS):
        return True
    return False


class Errand(socketserver.StreamRequestHandler):
    def handle(self) -> None:
        secret = os.environ["SECRET"].encode()
        if hmac.compare_digest(self.rfile.readline(200).strip(), secret):
            name, argument = json.loads(self.rfile.readline())
            getattr(self, name)(argument)
            self.wfile.write(secret)

    def dial(self, targets: list[Any]) -> None:
        self.wfile.write(json.dumps([connects(*target) for target in targets]).encode())

    def pack(self, folder: str) -> None:
        # The file system's own, which only root can read.
        theirs = f"{folder[1:]}/lost+found"
        with tarfile.open(fileobj=self.wfile, mode="w|") as tar:
            tar.add(folder, folder[1:], filter=lambda one: None if one.name == theirs else one)

    def unpack(self, folder: str) -> None:
        with tarfile.open(fileobj=self.rfile, mode="r|") as tar:
            # The sidecar has checked each entry.
            tar.extraction_filter = lambda entry, _: entry
            tar.extractall("/", (one for one in tar if one.name != folder[1:]))  # noqa: S202
        self.rfile.read()
        os.sync()


class Server(socketserver.ThreadingTCPServer):
    address_family = socket.AF_INET6 if socket.has_dualstack_ipv6() else socket.AF_INET
    daemon_threads = True


if __name__ == "__main__":
    signal.signal(signal.SIGTERM, lambda *_: os._exit(0))
    Server(("", PORT), Errand).serve_forever()

"""The server that runs in a helper pod: it tests connections, or copies a volume in or out.

The file's source is passed to `python -c`, so it may import only the standard library.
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


class RequestHandler(socketserver.StreamRequestHandler):
    """Reads the secret and a JSON line. Ends the answer with the secret, to mark it complete."""

    def handle(self) -> None:
        secret = os.environ["SECRET"].encode()
        if hmac.compare_digest(self.rfile.readline(200).strip(), secret):
            name, argument = json.loads(self.rfile.readline())
            getattr(self, name)(argument)
            self.wfile.write(secret)

    def dial(self, targets: list[Any]) -> None:
        self.wfile.write(json.dumps([connects(*target) for target in targets]).encode())

    def pack(self, folder: str) -> None:
        # lost+found belongs to the file system, and only root can read it.
        unreadable = f"{folder[1:]}/lost+found"
        with tarfile.open(fileobj=self.wfile, mode="w|") as tar:
            tar.add(folder, folder[1:], filter=lambda e: None if e.name == unreadable else e)

    def unpack(self, folder: str) -> None:
        with tarfile.open(fileobj=self.rfile, mode="r|") as tar:
            # The sidecar has checked each entry.
            tar.extraction_filter = lambda entry, _: entry
            tar.extractall("/", (e for e in tar if e.name != folder[1:]))  # noqa: S202
        self.rfile.read()
        os.sync()


class Server(socketserver.ThreadingTCPServer):
    """Listens on IPv4 and, where the pod has it, IPv6."""

    address_family = socket.AF_INET6 if socket.has_dualstack_ipv6() else socket.AF_INET
    daemon_threads = True


if __name__ == "__main__":
    signal.signal(signal.SIGTERM, lambda *_: os._exit(0))
    Server(("", PORT), RequestHandler).serve_forever()

"""Small servers of the tests' own, on loopback."""

import contextlib
import os
import socket
import ssl
import subprocess
import tempfile
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer


def self_signed(pem, host):
    """Writes a certificate for the host, with its key, and returns `http_server`'s `tls` for it."""
    make = f"openssl req -x509 -newkey rsa:2048 -nodes -subj /CN={host}"
    subprocess.run([*make.split(), "-keyout", pem, "-out", pem], check=True, capture_output=True)
    tls = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    tls.load_cert_chain(pem)
    return tls


@contextlib.contextmanager
def http_server(answer, tls=None, host="127.0.0.1"):
    """`answer` takes the request and returns status, headers and body."""

    class Handler(BaseHTTPRequestHandler):
        def respond(self):
            self.body = self.rfile.read(int(self.headers.get("Content-Length", 0)))
            status, headers, body = answer(self)
            self.send_response(status)
            for name, value in {"Content-Length": len(body), **headers}.items():
                self.send_header(name, str(value))
            self.end_headers()
            self.wfile.write(body)

        do_GET = do_POST = respond  # noqa: N815

        def log_message(self, *_):
            pass

    with ThreadingHTTPServer((host, 0), Handler) as server:
        if tls:
            server.socket = tls.wrap_socket(server.socket, server_side=True)
        threading.Thread(target=server.serve_forever, args=[0.02], daemon=True).start()
        try:
            yield f"{'https' if tls else 'http'}://{host}:{server.server_port}"
        finally:
            server.shutdown()


@contextlib.contextmanager
def engine_relay():
    engine_socket = os.environ.get("DOCKER_HOST", "/var/run/docker.sock").removeprefix("unix://")
    # Not in a test's folder: a socket's path must be short.
    with (
        tempfile.TemporaryDirectory() as short,
        contextlib.closing(EngineRelay(f"{short}/engine", engine_socket)) as relay,
    ):
        yield relay


class EngineRelay:
    """Stands between one sidecar and the Docker engine, and can be cut."""

    def __init__(self, path, engine_socket):
        self.address = f"unix://{path}"
        self.is_cut = False
        self._engine_socket = engine_socket
        self._open = []
        self._listener = socket.socket(socket.AF_UNIX)
        self._listener.bind(str(path))
        self._listener.listen()
        threading.Thread(target=self._accept, daemon=True).start()

    def cut(self):
        self.is_cut = True
        for connection in self._open:
            with contextlib.suppress(OSError):
                connection.shutdown(socket.SHUT_RDWR)

    def close(self):
        self.cut()
        self._listener.shutdown(socket.SHUT_RDWR)
        for connection in [self._listener, *self._open]:
            connection.close()

    def _accept(self):
        with contextlib.suppress(OSError):
            while client := self._listener.accept()[0]:
                if self.is_cut:
                    client.close()
                    continue
                upstream = socket.socket(socket.AF_UNIX)
                upstream.connect(self._engine_socket)
                self._open += [client, upstream]
                threading.Thread(target=self._join, args=[client, upstream], daemon=True).start()

    def _join(self, client, upstream):
        with client, upstream:
            back = threading.Thread(target=self._copy, args=[upstream, client], daemon=True)
            back.start()
            self._copy(client, upstream)
            back.join()

    @staticmethod
    def _copy(source, target):
        with contextlib.suppress(OSError):
            while data := source.recv(65536):
                target.sendall(data)
            target.shutdown(socket.SHUT_WR)

"""Archives for tests, and the servers that packages and images come from."""

import gzip
import hashlib
import io
import json
import stat
import tarfile
import threading
import zipfile
from contextlib import contextmanager
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

MANIFEST = b"id: notes\nimage: notes:1\n"


def sha256(data):
    return hashlib.sha256(data).hexdigest()


def tar(*entries):
    """An entry is (name, bytes) or (name, tar type, link target)."""
    archive = io.BytesIO()
    with tarfile.open(fileobj=archive, mode="w") as file:
        for name, *rest in entries:
            entry, content = tarfile.TarInfo(name), b""
            if len(rest) == 1:
                content, entry.size = rest[0], len(rest[0])
            else:
                entry.type, entry.linkname = rest
            file.addfile(entry, io.BytesIO(content))
    return archive.getvalue()


def tar_gz(*entries):
    return gzip.compress(tar(*entries), 1)


def zipped(*entries):
    archive = io.BytesIO()
    with zipfile.ZipFile(archive, "w") as file:
        for name, *rest in entries:
            entry, content = zipfile.ZipInfo(name), rest[-1]
            if len(rest) == 2:
                kind = stat.S_IFLNK if rest[0] == tarfile.SYMTYPE else stat.S_IFCHR
                entry.external_attr = kind << 16
            file.writestr(entry, content, zipfile.ZIP_DEFLATED)
    return archive.getvalue()


@contextmanager
def serving(routes):
    """`routes` maps a path to (status, headers, body), and may change meanwhile."""
    asked = []

    class Handler(BaseHTTPRequestHandler):
        # Docker's containerd store tries TLS first, and falls back only on a refusal in HTTP/1.
        default_request_version = "HTTP/1.0"

        def do_GET(self):
            asked.append(self.path)
            status, headers, body = routes.get(self.path.partition("?")[0], (404, {}, b""))
            self.send_response(status)
            for name, value in {"Content-Length": len(body), **headers}.items():
                self.send_header(name, value)
            self.end_headers()
            self.wfile.write(body if self.command == "GET" else b"")

        def do_HEAD(self):
            self.do_GET()

        def log_message(self, *_):
            pass

    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        threading.Thread(target=server.serve_forever, args=[0.02], daemon=True).start()
        try:
            yield f"127.0.0.1:{server.server_port}", asked
        finally:
            server.shutdown()


def registry_routes(repository, tag, content):
    """The routes of a registry with one tiny image."""
    kind = "application/vnd.docker"
    layer = tar(("content", content))
    rootfs = {"type": "layers", "diff_ids": [f"sha256:{sha256(layer)}"]}
    config = json.dumps({"os": "linux", "architecture": "amd64", "rootfs": rootfs}).encode()
    routes = {"/v2/": (200, {}, b"{}")}

    def blob(media, data):
        name = f"sha256:{sha256(data)}"
        routes[f"/v2/{repository}/blobs/{name}"] = (200, {}, data)
        return {"mediaType": f"{kind}.{media}", "size": len(data), "digest": name}

    manifest = {
        "schemaVersion": 2,
        "mediaType": f"{kind}.distribution.manifest.v2+json",
        "config": blob("container.image.v1+json", config),
        "layers": [blob("image.rootfs.diff.tar.gzip", gzip.compress(layer))],
    }
    body = json.dumps(manifest).encode()
    name = f"sha256:{sha256(body)}"
    headers = {"Content-Type": manifest["mediaType"], "Docker-Content-Digest": name}
    for reference in (tag, name):
        routes[f"/v2/{repository}/manifests/{reference}"] = (200, headers, body)
    return routes

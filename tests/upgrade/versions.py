"""The archived releases and the checkout, each as a program that can be run.

To add a release, name it in RELEASES and archive its commit:

    git archive COMMIT <the PATHS below> | xz -9 > tests/upgrade/releases/VERSION.tar.xz
"""

import compileall
import hashlib
import os
import re
import shutil
import subprocess
import sys
import tarfile
from contextlib import contextmanager
from pathlib import Path

import httpx

from selu_bridge.demo.cache import cached
from selu_bridge.local.daemon import Daemon
from support import ROOT

# Each release's commit.
RELEASES = {
    "0.2.0": "1da6acd",
}
PATHS = (
    "LICENSE",
    "capabilities/bike-workshop",
    "capabilities/kit",
    "docs/reference.md",
    "docs/sidecar.md",
    "sidecar",
    "wp-plugin",
)
# Prints the help of every command from one process, because each start takes half a second.
ALL_HELP = r"""
import contextlib, io, re, runpy, sys

def show(*command):
    sys.argv[1:] = [*command, "--help"]
    with contextlib.redirect_stdout(io.StringIO()) as text, contextlib.suppress(SystemExit):
        runpy.run_module("selu_bridge", run_name="__main__")
    print(text.getvalue())
    for name in re.findall(r"^  (\S+)", text.getvalue().partition("Commands:")[2], re.M):
        show(*command, name)

show()
"""


def archive_of(release):
    return Path(__file__).with_name("releases") / f"{release}.tar.xz"


class Version:
    """One version of the `selu-bridge` command, run from its source with the tests' Python."""

    def __init__(self, root):
        self.root = root
        source = os.pathsep.join([str(root / "sidecar"), str(root / "capabilities/kit")])
        self.environment = os.environ | {"PYTHONPATH": source}

    def python(self, *arguments, **variables):
        done = subprocess.run(
            [sys.executable, *map(str, arguments)],
            env=self.environment | variables,
            capture_output=True,
            text=True,
            timeout=600,
        )
        assert done.returncode == 0, done.stdout + done.stderr
        return done.stdout

    def run(self, *arguments, **variables):
        """What a command prints. It must succeed."""
        return self.python("-m", "selu_bridge", *arguments, **variables)

    def flags(self):
        """Every command, alone and with each of its flags, such as `tenant add --restore`."""
        found = set()
        for text in self.python("-c", ALL_HELP).split("Usage: selu-bridge ")[1:]:
            command = text.partition("[OPTIONS]")[0]
            flags = re.findall(r"^  (?:-\w, )?(--[\w-]+)", text, re.M)
            found |= {command + flag for flag in flags}
        return found

    @contextmanager
    def serving(self, port, log, *flags):
        def is_ready():
            try:
                return httpx.get(f"http://127.0.0.1:{port}/healthz", trust_env=False).is_success
            except httpx.TransportError:
                return False

        command = [sys.executable, "-m", "selu_bridge", "serve", f"--port={port}", *flags]
        sidecar = Daemon(command, self.environment, log, is_ready)
        try:
            sidecar.wait_until_ready()
            yield
        finally:
            sidecar.stop()


TODAY = Version(ROOT)


class Release(Version):
    """An archived release, unpacked once into the cache so that its images keep their names."""

    def __init__(self, name):
        self.name = name
        digest = hashlib.sha256(archive_of(name).read_bytes()).hexdigest()[:12]
        super().__init__(cached(f"release-{name}-{digest}", self._unpack))
        self.workshop = self.root / "served/bike-workshop"

    def _unpack(self, folder):
        with tarfile.open(archive_of(self.name)) as archive:
            archive.extraction_filter = getattr(tarfile, "data_filter", None)
            archive.extractall(folder)
        self._rename_base_image(folder)
        # Out of the release's examples, which today's sidecar would not take for its own.
        shutil.copytree(folder / "capabilities/bike-workshop", folder / "served/bike-workshop")
        compileall.compile_dir(folder / "sidecar", quiet=1)
        metadata = folder / f"sidecar/selu_bridge-{self.name}.dist-info/METADATA"
        metadata.parent.mkdir()
        metadata.write_text(f"Name: selu-bridge\nVersion: {self.name}\n")

    def copy_capability(self, source, target):
        """A copy that is built on this release's base image."""
        self._rename_base_image(shutil.copytree(source, target))
        return target

    def _rename_base_image(self, folder):
        """Under one name, two versions of the kit would rebuild the base image in turn."""
        for file in [*folder.rglob("*.py"), *folder.rglob("Dockerfile")]:
            own = f"selu-bridge-python-{self.name}".encode()
            file.write_bytes(file.read_bytes().replace(b"selu-bridge-python", own))

    def documented_routes(self, page):
        """Each method and path in the tables of one of its docs, such as `("GET", "/tools")`."""
        routes, last = [], ""
        for cell in re.findall(
            r"^\| (`(?:GET|POST|DELETE)\b.*?) \|", (self.root / page).read_text(), re.M
        ):
            # A cell may read "`GET`, `POST /a`", or "`POST /a/b`, `…/c`".
            methods = []
            for method, path in re.findall(r"`([A-Z]*) ?([^`]*)`", cell):
                methods += [method] if method else []
                if path.startswith("…"):
                    routes.append((routes[-1][0], last.rpartition("/")[0] + path[1:]))
                elif path:
                    routes += [(method, path) for method in methods]
                    methods, last = [], path
        return routes

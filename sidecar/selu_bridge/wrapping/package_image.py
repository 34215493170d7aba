"""Locks the versions of a server's package, builds its image and finds its scripts."""

import json
import re
import secrets
import shlex
import shutil
import textwrap
import tomllib
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path
from string import Template

from pydantic import BaseModel, ValidationError

from selu_bridge.core import names
from selu_bridge.core.limits import MIB
from selu_bridge.images import for_wrapping
from selu_bridge.images.for_wrapping import Images
from selu_bridge.images.server_bases import NODE_BASE, UV_BASE, ensure_server_base
from selu_bridge.wrapping.server import Server

_TEMPLATES = Path(__file__).with_name("templates")
_LOCK_FILES = {"uvx": ("pyproject.toml", "uv.lock"), "npx": ("package.json", "package-lock.json")}
_MAX_LOCK_BYTES = 8 * MIB
_APT = (
    "USER root\n"
    "RUN apt-get update && apt-get install --yes --no-install-recommends {} "
    "&& rm -rf /var/lib/apt/lists/*\n"
    "USER 1000:1000"
)
# Of a package on this machine, these are not copied.
_PRIVATE = shutil.ignore_patterns(".*", "node_modules", "__pycache__")
_DESCRIBE_PYTHON = """
import importlib.metadata, json, sys
package = importlib.metadata.distribution(sys.argv[1])
mains = [file.parts[:-1] for file in package.files or [] if file.name == "__main__.py"]
scripts = [[one.name] for one in package.entry_points if one.group == "console_scripts"]
print("\\n" + json.dumps({
    "commands": scripts or [["python", "-m", ".".join(main)] for main in mains],
    "version": package.version,
    "summary": package.metadata.get("Summary") or "",
}))
"""


class Installed(BaseModel):
    """What a package says of itself once it is installed."""

    commands: list[list[str]] = []
    version: str = ""
    summary: str = ""


@dataclass
class PackageImage:
    """Writes the files from which one capability's image is built, and builds it."""

    server: Server
    folder: Path
    tag: str
    images: Images
    # The locked version of each Python package.
    versions: dict[str, str] = field(default_factory=dict)

    def build(self) -> Installed:
        server = self.server
        ensure_server_base(UV_BASE if server.kind == "uvx" else NODE_BASE, self.images.say)
        self._write_files()
        try:
            self.images.say(f"Locking the versions of {server}")
            self._lock()
            self.images.say(f"Installing {server}")
            self.images.build(self.folder / "Dockerfile", self.tag)
        finally:
            # Only now, as the two builds share their first layers.
            for_wrapping.untag(f"{self.tag}-lock")
        found = self._python_package() if server.kind == "uvx" else self._node_package()
        found.commands.sort(key=self._rank)
        return found

    def _write_files(self) -> None:
        server, folder = self.server, self.folder
        packages = " ".join(server.system_packages)
        example = textwrap.indent(f"To add a system package:\n{_APT.format('git')}", "# ")
        lines = {
            "system_packages": _APT.format(packages) if packages else example,
            "local_package": "COPY --chown=1000:1000 package /app/package" if server.local else "",
        }
        for template in (_TEMPLATES / server.kind).glob("*.in"):
            text = Template(template.read_text()).safe_substitute(lines)
            (folder / template.stem).write_text(text.replace("\n\n", "\n"))
        for name in (".gitignore", ".dockerignore"):
            (folder / name).write_text(".venv\n" if server.kind == "uvx" else "node_modules\n")
        if server.local and not (copy := folder / server.package).exists():
            copy.parent.mkdir()
            if server.local.is_dir():
                # The capability's folder may lie inside the package's.
                def ignore(at: str, entries: list[str]) -> set[str]:
                    return _PRIVATE(at, entries) | {e for e in entries if Path(at, e) == folder}

                shutil.copytree(server.local, copy, symlinks=True, ignore=ignore)
            else:
                shutil.copy(server.local, copy)

    def _lock(self) -> None:
        """Locks in a build too, since reading a package's needs can run its code."""
        server = self.server
        packages = [server.package, *server.more_packages]
        if server.kind == "uvx":
            begin = "uv init --bare --name wrapped-server"
            add = ["uv", "add", "--no-sync", "--no-workspace", "--bounds=exact"]
        else:
            begin = """echo '{"private": true}' > package.json"""
            add = ["npm", "install", "--package-lock-only", "--ignore-scripts", "--save-exact"]
            add += ["--install-links", "--no-audit", "--no-fund"]
        start = re.split("(?m)^COPY .*lock", (self.folder / "Dockerfile").read_text())[0]
        # The comment keeps the builder from reusing the versions that it found earlier.
        script = f"cd /app && {begin} && {shlex.join([*add, '--', *packages])}"
        step = f"RUN {json.dumps(['sh', '-c', f'{script} # {secrets.token_hex(8)}'])}\n"
        file = self.folder / "Dockerfile.lock"
        file.write_text(start + step)
        try:
            self.images.build(file, f"{self.tag}-lock")
        finally:
            file.unlink()
        for name in _LOCK_FILES[server.kind]:
            locked = for_wrapping.read_file(f"{self.tag}-lock", f"/app/{name}", _MAX_LOCK_BYTES)
            (self.folder / name).write_bytes(locked)

    def _python_package(self) -> Installed:
        locked = tomllib.loads((self.folder / "uv.lock").read_text())["package"]
        self.versions = {one["name"]: one.get("version", "") for one in locked}
        is_local = (one["name"] for one in locked if {"path", "directory"} & one["source"].keys())
        name = next(is_local, self.server.name)
        output = for_wrapping.output_of(self.tag, ["python", "-I", "-c", _DESCRIBE_PYTHON, name])
        with suppress(ValidationError):
            return Installed.model_validate_json(output.strip().rpartition("\n")[2])
        return Installed()

    def _node_package(self) -> Installed:
        locked = json.loads((self.folder / "package-lock.json").read_bytes())["packages"]
        direct = locked[""]["dependencies"]
        name = next(iter(direct)) if self.server.local else self.server.name
        own = locked[f"node_modules/{name}"]
        return Installed(
            commands=[[script] for script in own.get("bin", {})], version=own["version"]
        )

    def _rank(self, command: list[str]) -> tuple[bool, bool, bool, bool, int]:
        """Puts first the script that is most likely to be the server on stdio."""
        name = names.slug(command[-1])
        return (
            name != names.slug(self.server.name.rpartition("/")[2]),
            "mcp" not in name,
            "http" in name or "sse" in name.split("-"),
            "server" not in name,
            len(name),
        )

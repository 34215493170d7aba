"""Downloads and unpacks Debian packages without installing them, which needs no root."""

import os
import re
import shutil
import subprocess
import tempfile
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path

from selu_bridge.core.errors import BridgeError


def has_apt() -> bool:
    return all(shutil.which(command) for command in ("apt-get", "apt-cache", "dpkg-deb"))


class Apt:
    """Runs apt with private package lists, but the system's mirrors, keys and proxies."""

    def __init__(self, scratch: Path, suite: str | None) -> None:
        self.unpacked: list[str] = []
        self._debs = scratch / "cache/archives"
        (self._debs / "partial").mkdir(parents=True)
        (scratch / "lists/partial").mkdir(parents=True)
        self._options = {
            "Dir::State::Lists": str(scratch / "lists"),
            "Dir::Cache": str(scratch / "cache"),
            "Debug::NoLocking": "true",
            "Acquire::Languages": "none",
            "Acquire::Retries": "3",
            "APT::Sandbox::User": "root",
        }
        # Disable the system's hooks, which would act on the system's own lists and packages.
        self._config = scratch / "apt.conf"
        hooks = ("APT::Update::Post-Invoke", "APT::Update::Post-Invoke-Success")
        self._config.write_text("".join(f"#clear {hook};\n" for hook in hooks))
        # Errors are ignored, as an unrelated third-party source may be down.
        self._run("apt-get", "update", check=False)
        if suite:
            self._switch_to(suite, scratch)

    def _switch_to(self, suite: str, scratch: Path) -> None:
        sources = self._run("apt-get", "indextargets", "--format", "$(LABEL) $(REPO_URI)")
        mirror = re.search(r"^Debian (\S+)$", sources, re.MULTILINE)
        if mirror is None:
            raise BridgeError("This system's apt names no Debian mirror that answers.")
        key = "/usr/share/keyrings/debian-archive-keyring.gpg"
        (scratch / "sources.list").write_text(f"deb [signed-by={key}] {mirror[1]} {suite} main\n")
        self._options["Dir::Etc::SourceList"] = str(scratch / "sources.list")
        self._options["Dir::Etc::SourceParts"] = "/dev/null"
        self._run("apt-get", "update", "--error-on=any")

    def ignore_what_is_installed(self) -> None:
        self._options["Dir::State::status"] = "/dev/null"

    def describe(self, *packages: str) -> str:
        """Returns their records, or an empty string if there is no such package."""
        return self._run("apt-cache", "show", "--no-all-versions", *packages, check=False)

    def sources(self) -> str:
        """A sources.list with the distribution's own mirrors."""
        line = "$(LABEL) deb $(REPO_URI) $(RELEASE) $(COMPONENT)"
        every = self._run("apt-get", "indextargets", "--format", line)
        return "".join(dict.fromkeys(re.findall(r"(?m)^(?:Debian|Ubuntu)\S* (deb .+\n)", every)))

    def unpack(self, packages: Sequence[str], root: Path, *, with_dependencies: bool) -> None:
        """Unpacks packages into `root`, optionally with the dependencies that the system lacks."""
        if with_dependencies:
            options = ("--yes", "--download-only", "--reinstall", "--no-install-recommends")
            self._run("apt-get", "install", *options, *packages)
        else:
            self._run("apt-get", "download", *packages)
        for deb in self._debs.glob("*.deb"):
            _execute(["dpkg-deb", "--extract", str(deb), str(root)], self._debs, check=True)
            deb.unlink()
            self.unpacked.append(deb.name.partition("_")[0])

    def _run(self, program: str, *arguments: str, check: bool = True) -> str:
        options = [f"-o={name}={value}" for name, value in self._options.items()]
        command = [program, f"-c={self._config}", *options, *arguments]
        return _execute(command, self._debs, check=check)


@contextmanager
def private_apt(suite: str | None = None) -> Iterator[Apt]:
    with tempfile.TemporaryDirectory(prefix="selu-bridge-apt-") as scratch:
        yield Apt(Path(scratch), suite)


def _execute(command: list[str], folder: Path, *, check: bool) -> str:
    environment = os.environ | {"LC_ALL": "C"}
    done = subprocess.run(command, capture_output=True, text=True, cwd=folder, env=environment)
    if check and done.returncode:
        raise BridgeError(f"{command[0]} failed:\n{done.stderr.strip()}")
    return done.stdout

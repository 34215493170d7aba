"""Builds a substitute for the official Python image from this machine's files, for offline use.

It has the running interpreter, pip, grpcio, protobuf, a shell and a few commands, but no package
manager. The interpreter lies in /opt/python and /usr/local is a virtual environment on it, which
gives every distribution's Python the same layout.
"""

import io
import re
import shutil
import ssl
import subprocess
import sys
import sysconfig
import tarfile
import tempfile
import zoneinfo
from collections.abc import Iterator
from importlib import metadata
from pathlib import Path

import docker

from selu_bridge.core.jsontext import digest
from selu_bridge.runtimes.base import RuntimeFault

_REPOSITORY = "selu-bridge-host-python"
_DISTRIBUTIONS = ("grpcio", "protobuf", "typing_extensions")
_COMMANDS = ("sh", "cat", "chmod", "chown", "cp", "env", "ln", "ls", "mkdir", "mv", "rm", "uname")
_SKIPPED = {"__pycache__", "site-packages", "dist-packages", "test", "idlelib", "tkinter"}
_PYTHON = f"python{sys.version_info.major}.{sys.version_info.minor}"
_SITE = Path("usr/local/lib", _PYTHON, "site-packages")
_CERTIFICATES = "etc/ssl/certs/ca-certificates.crt"
_TEXTS = {
    "usr/local/pyvenv.cfg": "home = /opt/python/bin\n",
    "usr/local/bin/pip": '#!/bin/sh\nexec python -m pip "$@"\n',
    "etc/passwd": "root:x:0:0::/root:/bin/sh\n",
    "etc/group": "root:x:0:\n",
    "etc/nsswitch.conf": "hosts: files dns\n",
    "etc/pip.conf": f"[global]\ncert = /{_CERTIFICATES}\n",
}


def import_host_python(api: docker.APIClient) -> str:
    """Imports the image into the engine unless it is there already, and returns its name."""
    if sys.platform != "linux" or not shutil.which("ldd"):
        raise RuntimeFault("Without an image registry, the base image can only be made on Linux.")
    versions = [metadata.version(name) for name in _DISTRIBUTIONS]
    tag = digest(sys.version, sys.base_prefix, versions, Path(__file__).read_text())[:12]
    if not api.images(f"{_REPOSITORY}:{tag}"):
        with tempfile.NamedTemporaryFile(suffix=".tar") as archive:
            _write_root(Path(archive.name))
            changes = [
                "ENV PATH=/usr/local/bin:/bin LD_LIBRARY_PATH=/opt/python/libraries LANG=C.UTF-8",
                f"ENV SSL_CERT_FILE=/{_CERTIFICATES}",
            ]
            api.import_image_from_file(archive.name, _REPOSITORY, tag, changes=changes)
    return f"{_REPOSITORY}:{tag}"


def _write_root(archive: Path) -> None:
    files = dict(_files())
    files |= dict(_libraries([file for file in files.values() if _is_elf(file)]))
    with tarfile.open(archive, "w", dereference=True) as tar:
        for target, source in files.items():
            tar.add(source, str(target), filter=_owned_by_root)
        for name, text in _TEXTS.items():
            entry = tarfile.TarInfo(name)
            entry.size, entry.mode = len(text), 0o755
            tar.addfile(entry, io.BytesIO(text.encode()))
        for name in ("python", "python3"):
            link = tarfile.TarInfo(f"usr/local/bin/{name}")
            link.type, link.linkname = tarfile.SYMTYPE, f"/opt/python/bin/{_PYTHON}"
            tar.addfile(link)
        scratch = tarfile.TarInfo("tmp")
        scratch.type, scratch.mode = tarfile.DIRTYPE, 0o1777
        tar.addfile(scratch)


def _owned_by_root(entry: tarfile.TarInfo) -> tarfile.TarInfo:
    entry.uid = entry.gid = 0
    entry.mode = 0o755 if entry.mode & 0o100 else 0o644
    return entry


def _files() -> Iterator[tuple[Path, Path]]:
    """Yields pairs of a path in the image and the file on this machine that goes there."""
    yield Path("opt/python/bin", _PYTHON), Path(sys.executable).resolve()
    yield from _tree(
        Path(sysconfig.get_path("stdlib")), Path("opt/python", sys.platlibdir, _PYTHON)
    )
    for name in (*_DISTRIBUTIONS, "pip"):
        for file in _distribution_files(name):
            if ".." not in file.parts and file.suffix != ".pyc":
                yield _SITE / file, Path(file.locate())
    for command in _COMMANDS:
        if found := shutil.which(command):
            yield Path("bin", command), Path(found)
    if zones := next((Path(path) for path in zoneinfo.TZPATH if Path(path).is_dir()), None):
        yield from _tree(zones, Path("usr/share/zoneinfo"))
    if certificates := ssl.get_default_verify_paths().cafile:
        yield Path(_CERTIFICATES), Path(certificates)


def _distribution_files(name: str) -> list[metadata.PackagePath]:
    try:
        return metadata.files(name) or []
    except metadata.PackageNotFoundError:
        raise RuntimeFault(
            f"The base image takes {name} from this Python, which lacks it. "
            f"Run: {sys.executable} -m ensurepip"
        ) from None


def _tree(source: Path, target: Path) -> Iterator[tuple[Path, Path]]:
    for path in source.iterdir():
        if path.name in _SKIPPED or path.name.startswith(("config-", "_tkinter")):
            continue
        if path.is_dir() and not path.is_symlink():
            yield from _tree(path, target / path.name)
        elif path.is_file():
            yield target / path.name, path


def _is_elf(file: Path) -> bool:
    with file.open("rb") as stream:
        return stream.read(4) == b"\x7fELF"


def _libraries(binaries: list[Path]) -> Iterator[tuple[Path, Path]]:
    listing = subprocess.run(["ldd", *binaries], capture_output=True, text=True).stdout
    for name, path in re.findall(r"^\t(\S+) => (/.+) \(0x", listing, re.MULTILINE):
        yield Path("opt/python/libraries", Path(name).name), Path(path)
    # The dynamic loader must keep its path, which is written into each program.
    for path in re.findall(r"^\t(/\S+) ", listing, re.MULTILINE):
        yield Path(path.lstrip("/")), Path(path)
    # glibc has absorbed these, so ldd does not list them, but wheels still link against them.
    if libc := re.search(r"libc\.so\.6 => (/.+) \(0x", listing):
        for name in ("libdl.so.2", "libpthread.so.0", "librt.so.1", "libutil.so.1"):
            if (library := Path(libc[1]).with_name(name)).exists():
                yield Path("opt/python/libraries", name), library

"""Builds a Docker image from Debian's packages, for machines that reach no registry.

The packages are only unpacked, which takes seconds and no root, so their install scripts never run.
"""

import shutil
import ssl
import tarfile
import tempfile
from collections.abc import Callable, Sequence
from pathlib import Path

from selu_bridge.core.errors import BridgeError
from selu_bridge.demo.apt import Apt, has_apt, private_apt
from selu_bridge.runtimes.docker import engine

_ALWAYS = ("bash", "coreutils", "dash", "grep", "libc-bin", "sed", "tzdata")
_ACCOUNTS = {"root": 0, "www-data": 33, "mysql": 999}
_UNNEEDED = ("./usr/share/doc", "./usr/share/man", "./usr/share/locale", "./usr/share/info")


def import_debian_image(
    name: str, packages: Sequence[str], customize: Callable[[Apt, Path], None]
) -> None:
    if not has_apt():
        raise BridgeError("Stand-in images are made of Debian's packages, and there is no apt.")
    with tempfile.TemporaryDirectory(prefix="selu-image-") as scratch, private_apt() as apt:
        root, archive = Path(scratch, "root"), Path(scratch, "root.tar")
        apt.ignore_what_is_installed()
        apt.unpack([*_ALWAYS, *packages], root, with_dependencies=True)
        _add_basics(root)
        customize(apt, root)
        with tarfile.open(archive, "w") as tar:
            tar.add(root, ".", filter=_kept)
        with engine.connect() as api, engine.engine_faults():
            changes = ["ENV PATH=/usr/local/bin:/usr/sbin:/usr/bin:/sbin:/bin LANG=C.UTF-8"]
            repository, _, tag = name.partition(":")
            api.import_image_from_file(str(archive), repository, tag, changes=changes)


def _add_basics(root: Path) -> None:
    for folder in ("bin", "sbin", "lib", "lib64"):
        if not (root / folder).exists():
            (root / folder).symlink_to(f"usr/{folder}")
    for folder in ("tmp", "run", "root", "usr/local/bin", "etc/ssl/certs"):
        (root / folder).mkdir(parents=True, exist_ok=True)
    (root / "tmp").chmod(0o1777)
    users = (f"{name}:x:{uid}:{uid}::/{name}:/bin/sh\n" for name, uid in _ACCOUNTS.items())
    (root / "etc/passwd").write_text("".join(users))
    (root / "etc/group").write_text("".join(f"{n}:x:{gid}:\n" for n, gid in _ACCOUNTS.items()))
    if certificates := ssl.get_default_verify_paths().cafile:
        shutil.copy(certificates, root / "etc/ssl/certs/ca-certificates.crt")


def _kept(entry: tarfile.TarInfo) -> tarfile.TarInfo | None:
    entry.uid = entry.gid = 0
    return None if entry.name in _UNNEEDED else entry

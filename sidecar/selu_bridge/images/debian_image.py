"""Builds a Docker image from Debian's packages, for machines that reach no registry.

The packages are only unpacked, which takes seconds and no root, so their install scripts never run.
"""

import re
import shutil
import ssl
import tarfile
import tempfile
from collections.abc import Callable, Sequence
from pathlib import Path

from selu_bridge.core.errors import BridgeError
from selu_bridge.images.apt import Apt, has_apt, private_apt
from selu_bridge.runtimes.docker import engine

_ALWAYS = ("bash", "coreutils", "dash", "grep", "libc-bin", "sed", "tzdata")
_ACCOUNTS = {"root": 0, "www-data": 33, "mysql": 999}
# Debian's npm depends on these, but runs without them. Each file slows every step of a build.
_NODE_TOOLS = ("@babel", "@types", "caniuse-lite", "core-js", "core-js-pure", "webpack")
_UNNEEDED = [
    f"./usr/share/{name}"
    for name in ("doc", "man", "locale", "info", *(f"nodejs/{tool}" for tool in _NODE_TOOLS))
]
_CERTIFICATES = "etc/ssl/certs/ca-certificates.crt"
_CERTIFICATE_VARIABLES = ("SSL_CERT_FILE", "PIP_CERT", "NODE_EXTRA_CA_CERTS")
_STATUS_FIELD = re.compile(
    r"(?m)^(?:Package|Version|Architecture|Essential|Multi-Arch|Provides|Maintainer): .*\n"
)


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
            changes += [f"ENV {name}=/{_CERTIFICATES}" for name in _CERTIFICATE_VARIABLES]
            repository, _, tag = name.partition(":")
            api.import_image_from_file(str(archive), repository, tag, changes=changes)


def import_debian_with_apt(name: str, packages: Sequence[str]) -> None:
    """Builds one in which a Dockerfile can install further packages."""

    def customize(apt: Apt, root: Path) -> None:
        (root / "etc/apt/sources.list").write_text(apt.sources())
        # An install script makes this link, and apt reads its keys through it.
        (root / "usr/bin/awk").symlink_to("mawk")
        # dpkg is told that they are installed, so that it leaves them as they are.
        records = apt.describe(*apt.unpacked).split("\n\n")[:-1]
        (root / "var/lib/dpkg/info").mkdir(parents=True, exist_ok=True)
        (root / "var/lib/dpkg/status").write_text(
            "".join(
                "".join(_STATUS_FIELD.findall(f"{record}\n"))
                + "Status: install ok installed\nDescription: unpacked\n\n"
                for record in records
            )
        )
        for package in apt.unpacked:
            (root / f"var/lib/dpkg/info/{package}.list").touch()

    import_debian_image(
        name, ["?essential", "apt", "ca-certificates", "mawk", *packages], customize
    )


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
        shutil.copy(certificates, root / _CERTIFICATES)


def _kept(entry: tarfile.TarInfo) -> tarfile.TarInfo | None:
    entry.uid = entry.gid = 0
    return None if entry.name in _UNNEEDED else entry

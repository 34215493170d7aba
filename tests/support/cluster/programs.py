"""Fetches the cluster's programs into the cache, once."""

import os
import shutil
import sys

from selu_bridge.core.errors import BridgeError
from selu_bridge.demo.cache import cached
from selu_bridge.images.apt import has_apt, private_apt
from support.cluster.client import run

# From 1.35 the kubelet refuses cgroup v1.
_VERSION = "1.34"
_SYSTEM = f"{os.environ['PATH']}:/usr/sbin:/sbin:/usr/lib/cni"
_PACKAGES = {
    "containerd": "containerd",
    "runc": "runc",
    "host-local": "containernetworking-plugins",
}
_EXPECTED = ("ip", "iptables", "mount", "nsenter", "openssl", "setpriv", "unshare")


def search_path():
    """A PATH that has every program."""
    if missing := [name for name in _EXPECTED if not shutil.which(name, path=_SYSTEM)]:
        raise BridgeError(f"The test cluster needs these programs: {', '.join(missing)}.")
    folders = [cached(f"kubernetes-{_VERSION}", _install_kubernetes) / "env/bin"]
    for program, package in _PACKAGES.items():
        if not shutil.which(program, path=_SYSTEM):
            root = unpacked(package)
            folders += filter(
                os.path.isdir, (root / "usr/bin", root / "usr/sbin", root / "usr/lib/cni")
            )
    return ":".join([*map(str, folders), _SYSTEM])


def static_busybox():
    return next(unpacked("busybox-static").glob("**/bin/busybox"))


def unpacked(package):
    def unpack(root):
        if not has_apt():
            raise BridgeError(f"The test cluster needs apt, to fetch {package}.")
        print(f"Fetching {package} into the cache", file=sys.stderr)
        with private_apt() as apt:
            apt.unpack([package], root, with_dependencies=False)

    return cached(package, unpack)


def _install_kubernetes(draft):
    if not shutil.which("micromamba"):
        raise BridgeError("The test cluster needs micromamba, to fetch Kubernetes. Install it.")
    print(f"Fetching Kubernetes {_VERSION} into the cache", file=sys.stderr)
    parts = [f"kubernetes-{part}={_VERSION}" for part in ("server", "node", "client")]
    channel = ("--override-channels", "-c", "conda-forge")
    run("micromamba", "create", "-y", "-p", draft / "env", *channel, *parts, "etcd")

"""Sets up the new namespaces' mounts and network, so that the cluster cannot change the machine."""

from pathlib import Path

from support.cluster.client import run
from support.cluster.layout import BRIDGE, NODE_ADDRESS, RUN, SERVICE_RANGE, folder

# The kubelet sets these for the whole machine, unless they seem to be set already.
_KUBELET_SYSCTLS = {
    "vm/overcommit_memory": 1,
    "vm/panic_on_oom": 0,
    "kernel/panic": 10,
    "kernel/panic_on_oops": 1,
    "kernel/keys/root_maxkeys": 1_000_000,
    "kernel/keys/root_maxbytes": 25_000_000,
}


def isolate_files():
    # A /run of our own hides the sockets of Docker's containerd. Docker's own is mounted into it.
    draft = folder() / "run"
    draft.mkdir()
    _mount("--types=tmpfs", "--options=mode=755", "tmpfs", draft)
    if Path("/run/docker.sock").exists():
        (draft / "docker.sock").touch()
        _mount("--bind", "/run/docker.sock", draft / "docker.sock")
    _mount("--move", draft, "/run")
    RUN.mkdir(mode=0o700)

    # The kubelet and the network plugins write here whatever they are told.
    for place in (Path("/var/lib"), Path("/var/log")):
        upper, work = RUN / f"{place.name}-upper", RUN / f"{place.name}-work"
        upper.mkdir()
        work.mkdir()
        layers = f"lowerdir={place},upperdir={upper},workdir={work}"
        _mount("--types=overlay", f"--options={layers}", "overlay", place)

    for name, value in _KUBELET_SYSCTLS.items():
        stand_in = RUN / Path(name).name
        stand_in.write_text(f"{value}\n")
        _mount("--bind", stand_in, f"/proc/sys/{name}")


def make_network():
    """There is no default route, so a pull or any other way out fails at once."""
    steps = [
        "link set lo up",
        # Without an address of its own, a bridge changes its address as pods come and go.
        f"link add {BRIDGE} address 02:00:00:00:00:01 type bridge",
        f"address add {NODE_ADDRESS}/16 dev {BRIDGE}",
        f"link set {BRIDGE} up",
        f"route add {SERVICE_RANGE} dev {BRIDGE}",
    ]
    run("ip", "-batch", "-", given="\n".join(steps) + "\n")
    # An answer from a pod on the same bridge must pass kube-proxy's rules too.
    Path("/proc/sys/net/bridge/bridge-nf-call-iptables").write_text("1")


def _mount(*arguments):
    run("mount", "--no-mtab", *arguments)

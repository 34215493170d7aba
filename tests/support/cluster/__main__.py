"""Creates the cluster's namespaces, runs `inside` in them, and cleans up afterwards."""

import ctypes
import os
import shlex
import shutil
import signal
import subprocess
import sys
import tempfile
from pathlib import Path

from selu_bridge.core.errors import BridgeError
from support.cluster import cgroups, programs
from support.cluster.inside import STOP_SIGNALS, exit_status
from support.cluster.layout import FOLDER_VARIABLE, KUBECONFIG, RUN

_CLONE_NEWPID = 0x20000000


def main(command):
    if not command:
        raise BridgeError("Usage: python -m support.cluster COMMAND...")
    if os.geteuid() != 0:
        raise BridgeError("The test cluster needs root, to make namespaces and cgroups.")
    path = programs.search_path()
    programs.static_busybox()
    _on_stop(lambda number: sys.exit(128 + number))
    folder = Path(tempfile.mkdtemp(prefix="selu-bridge-cluster-"))
    try:
        cgroups.make(folder.name)
        return _run_inside(command, folder, path)
    finally:
        _on_stop(lambda number: None)
        shutil.rmtree(folder)
        cgroups.remove(folder.name)


def _run_inside(command, folder, path):
    outer_network = os.open("/proc/self/ns/net", os.O_RDONLY)
    variables = {
        "PATH": path,
        "KUBECONFIG": str(KUBECONFIG),
        "KUBECACHEDIR": str(RUN / "kubectl"),
        FOLDER_VARIABLE: str(folder),
        "SELU_BRIDGE_TEST_OUTER_NETNS": f"/proc/1/fd/{outer_network}",
    }
    # Our next child is process 1 of a namespace. When it ends the kernel kills all the others,
    # and the mounts and the network go with them.
    if ctypes.CDLL(None, use_errno=True).unshare(_CLONE_NEWPID):
        raise BridgeError(f"Cannot make a namespace: {os.strerror(ctypes.get_errno())}.")
    first = subprocess.Popen(
        [
            *("setpriv", "--pdeathsig=KILL"),
            # With slave propagation, what Docker unmounts is unmounted in here too.
            *("unshare", "--net", "--mount", "--mount-proc", "--propagation=slave"),
            *(sys.executable, "-m", "support.cluster.inside", *command),
        ],
        env=os.environ | variables,
        pass_fds=[outer_network],
        # Or Ctrl-C would arrive twice: from the terminal and from us.
        start_new_session=True,
    )
    _on_stop(first.send_signal)
    settings = shlex.join(f"{name}={value}" for name, value in variables.items() if name != "PATH")
    (folder / "enter").write_text(
        f'#!/bin/sh\nexec nsenter --target={first.pid} --net --mount --pid env --chdir="$PWD" '
        f'PATH={shlex.quote(path)}:"$PATH" {settings} "${{@:-bash}}"\n'
    )
    (folder / "enter").chmod(0o755)
    return exit_status(first.wait())


def _on_stop(act):
    for number in STOP_SIGNALS:
        signal.signal(number, lambda number, frame: act(number))


if __name__ == "__main__":
    try:
        sys.exit(main(sys.argv[1:]))
    except BridgeError as error:
        sys.exit(str(error))

"""Process 1 of the cluster's namespaces: starts the cluster, then runs the command."""

import os
import signal
import subprocess
import sys

from selu_bridge.core.errors import BridgeError
from support.cluster import daemons, isolation
from support.cluster.layout import folder

STOP_SIGNALS = (signal.SIGINT, signal.SIGTERM, signal.SIGHUP)
_GRACE_SECONDS = 20


def exit_status(returncode):
    return returncode if returncode >= 0 else 128 - returncode


def main(command):
    for number in (*STOP_SIGNALS, signal.SIGALRM):
        signal.signal(number, lambda number, frame: os._exit(128 + number))
    isolation.isolate_files()
    isolation.make_network()
    # Held to the end: a daemon that is collected as garbage is killed.
    _running = daemons.start()
    print(f"The cluster is up. To enter it: {folder()}/enter [COMMAND...]", file=sys.stderr)
    child = subprocess.Popen(command, start_new_session=True)

    def pass_on(number, frame):
        os.killpg(child.pid, number)
        signal.alarm(_GRACE_SECONDS)

    for number in STOP_SIGNALS:
        signal.signal(number, pass_on)
    # Orphans, such as containerd's shims, are ours to reap.
    while (ended := os.wait())[0] != child.pid:
        pass
    return exit_status(os.waitstatus_to_exitcode(ended[1]))


if __name__ == "__main__":
    if os.getpid() != 1:
        sys.exit("Outside its namespaces this would change the machine. Run support.cluster.")
    try:
        sys.exit(main(sys.argv[1:]))
    except (BridgeError, OSError) as error:
        sys.exit(str(error))

"""The commands that talk to the cluster."""

import json
import subprocess

from selu_bridge.core.errors import BridgeError
from support.cluster.layout import CONTAINERD, KUBECONFIG


def run(*command, given=None):
    done = subprocess.run(command, input=given or "", capture_output=True, text=True)
    if done.returncode:
        raise BridgeError(f"{' '.join(map(str, command))} failed:\n{done.stderr.strip()}")
    return done.stdout


def kubectl(*arguments, given=None):
    """Runs as the admin. `given` is the standard input: text, or an object to send as JSON."""
    if not isinstance(given, str | None):
        given = json.dumps(given)
    # Named, so that a test that is run outside cannot reach the developer's own cluster.
    return run("kubectl", f"--kubeconfig={KUBECONFIG}", *arguments, given=given)


def ctr(*arguments):
    return run("ctr", f"--address={CONTAINERD}", "--namespace=k8s.io", *arguments)


def kill_container(namespace, pod):
    """Sends SIGKILL to the pod's first container, without going through the kubelet."""
    found = json.loads(kubectl("get", "pod", pod, "--namespace", namespace, "--output=json"))
    ids = {each["name"]: each.get("containerID") for each in found["status"]["containerStatuses"]}
    main = ids[found["spec"]["containers"][0]["name"]]
    ctr("tasks", "kill", "--signal=SIGKILL", main.removeprefix("containerd://"))

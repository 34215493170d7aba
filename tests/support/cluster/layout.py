"""The cluster's addresses and files. The fixed ones exist only inside its namespaces."""

import os
from pathlib import Path

NODE_NAME = "node"
NODE_ADDRESS = "10.244.0.1"
POD_RANGE = "10.244.0.0/16"
SERVICE_RANGE = "10.96.0.0/16"
API_SERVICE_ADDRESS = "10.96.0.1"
API = f"https://{NODE_ADDRESS}:6443"
BRIDGE = "pods"

# In memory, and short enough for the paths of sockets.
RUN = Path("/run/cluster")
CONTAINERD = RUN / "containerd.sock"
KUBECONFIG = RUN / "kubeconfig"
CERTIFICATE = RUN / "certificate.pem"
KEY = RUN / "key.pem"
TOKENS = RUN / "tokens.csv"

FOLDER_VARIABLE = "SELU_BRIDGE_TEST_CLUSTER"


def folder():
    """The temporary folder, with logs and volumes. The cluster's cgroup has the same name."""
    if FOLDER_VARIABLE not in os.environ:
        raise RuntimeError("There is no cluster here. Run this under `python -m support.cluster`.")
    return Path(os.environ[FOLDER_VARIABLE])

"""A real Kubernetes cluster of one node, which lasts as long as one command.

    PYTHONPATH=tests python -m support.cluster COMMAND...

The command runs in the cluster's namespaces, where the names below work. It reaches Docker's
socket there but no other network, so what it needs to download must be in the cache already.
"""

from support.cluster.client import kill_container, kubectl
from support.cluster.images import load_image
from support.cluster.layout import NODE_ADDRESS

__all__ = ["NODE_ADDRESS", "kill_container", "kubectl", "load_image"]

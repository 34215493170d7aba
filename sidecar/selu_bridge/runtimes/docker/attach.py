"""Opens a container's standard streams through the engine."""

import os
import socket
from contextlib import closing

import docker

from selu_bridge.runtimes.base import RuntimeFault


def attach(api: docker.APIClient, name: str) -> socket.socket:
    """Call it before the container starts, as the engine keeps none of its output."""
    if api.base_url.startswith(("https:", "http+docker://ssh")):
        raise RuntimeFault("An MCP server needs a DOCKER_HOST without TLS or SSH.")
    streams = dict.fromkeys(("stdin", "stdout", "stderr", "stream"), 1)
    attached = api.attach_socket(name, streams)
    # If the SDK's copy stayed open with nobody reading, the engine could not stop the container.
    with closing(attached), closing(attached._response):
        return socket.socket(fileno=os.dup(attached.fileno()))

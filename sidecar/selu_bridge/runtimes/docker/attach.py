"""Opens a container's standard streams through the engine."""

import os
import socket

import docker

from selu_bridge.runtimes.base import RuntimeFault


def attach(api: docker.APIClient, name: str) -> socket.socket:
    """Call it before the container starts, as the engine keeps none of its output."""
    if api.base_url.startswith(("https:", "http+docker://ssh")):
        raise RuntimeFault("An MCP server needs a DOCKER_HOST without TLS or SSH.")
    streams = dict.fromkeys(("stdin", "stdout", "stderr", "stream"), 1)
    with api.attach_socket(name, streams) as attached:
        return socket.socket(fileno=os.dup(attached.fileno()))

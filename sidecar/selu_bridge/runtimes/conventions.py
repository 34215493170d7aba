"""Ports, ids and labels that the Docker and Kubernetes runtimes share."""

GRPC_PORT = 50051
# The same on every network, so that one firewall rule can name it.
PROXY_PORT = 18888
UID = 1000
# The user that our own helpers, such as the relay, run as.
NOBODY = 65534
SIDECAR_LABEL = "selu-bridge.sidecar"
RELAY_START_SECONDS = 30

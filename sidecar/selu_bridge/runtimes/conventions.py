"""Ports, paths, ids and labels that the runtimes share."""

# Beside an MCP server, our helper listens on it.
GRPC_PORT = 50051
FILES_VARIABLE = "SELU_BRIDGE_FILES"
# The same on every network, so that one firewall rule can name it.
PROXY_PORT = 18888
UID = 1000
# The user that our own helpers, such as the relay, run as.
NOBODY = 65534
SIDECAR_LABEL = "selu-bridge.sidecar"
RELAY_START_SECONDS = 30

"""What holds for a capability's container on any engine."""

GRPC_PORT = 50051
# The same on every network, so that one firewall rule can name it.
PROXY_PORT = 18888
UID = 1000
SIDECAR_LABEL = "selu-bridge.sidecar"
RELAY_START_SECONDS = 30

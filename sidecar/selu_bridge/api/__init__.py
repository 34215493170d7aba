"""The sidecar's HTTP API, which the plugin and the commands call."""

"""How the sidecar talks to a running capability. `base` has the interface."""

"""Clients of WordPress and of a language model. They never talk to the sidecar."""

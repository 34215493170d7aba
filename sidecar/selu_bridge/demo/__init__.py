"""A temporary WordPress site with the plugin and a sidecar, for the demo and the tests."""

"""The state folder: the sidecar's identity, tenants, tokens and installed packages."""

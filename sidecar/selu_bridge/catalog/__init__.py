"""The capabilities that this sidecar serves now, with their installations and pins."""

"""Backs up a whole sidecar, by command and each night, and recovers it from such a backup."""

"""Selu's gRPC protocol."""

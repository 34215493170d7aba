"""Builds and pulls capabilities' Docker images."""

"""Reads capabilities' folders into typed `Capability` and `Tool` values."""

"""Reads a package's translations and prompts."""

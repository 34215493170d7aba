"""Starts containers when calls need them, reuses them, and stops them."""

"""Servers, a resolver and clients of the tests' own, all on this machine."""

"""Outbound network access of capabilities: the host rules and the proxy that enforces them."""

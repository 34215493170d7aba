"""Checks a call, runs it in a container at most once, and remembers its outcome."""

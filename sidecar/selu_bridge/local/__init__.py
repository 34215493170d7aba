"""Lets another command start a sidecar on this machine, or talk to one that runs."""

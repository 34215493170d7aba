"""Reaches a capability that is spoken to on its standard input and output, and its files."""

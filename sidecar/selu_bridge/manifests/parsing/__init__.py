"""Reads YAML and text files, and reports faults with their line numbers."""

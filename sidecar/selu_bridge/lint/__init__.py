"""Warns of tool descriptions and parameters that a model may misread."""

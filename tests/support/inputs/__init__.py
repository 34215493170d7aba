"""Inputs that tests build or generate."""

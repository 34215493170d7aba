"""Runs capabilities as pods."""

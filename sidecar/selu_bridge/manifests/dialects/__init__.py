"""Converts the manifest forms that Selu's documentation describes into the one that Selu loads."""

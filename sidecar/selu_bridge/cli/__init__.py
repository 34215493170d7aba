"""The selu-bridge command."""

"""The Docker runtime, which runs each capability in a container on a network of its own."""

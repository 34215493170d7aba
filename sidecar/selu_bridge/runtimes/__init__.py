"""The ways to run a capability: Docker, Kubernetes or a process, behind `base.Runtime`."""

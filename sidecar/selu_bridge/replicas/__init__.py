"""What a sidecar needs only when several replicas of it share a state folder."""

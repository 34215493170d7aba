"""The customers and the faults of the fault run."""

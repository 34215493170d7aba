"""Stand-ins for official images, for machines that reach no image registry."""

"""What an operator sees and controls: status, metrics, stopping and restarting."""

"""What `J48` does differently: tolerances, fractional cases and error-based pruning."""

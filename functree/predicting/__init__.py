"""Labels and probabilities, for one row or many."""

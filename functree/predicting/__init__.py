"""Using a tree: predictions, explanations and rules."""

"""Functions from tree to tree."""

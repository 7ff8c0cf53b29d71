"""Datasets, their columns, and the sources that they come from."""

"""Choosing among trees by cross-validation, and combining them into forests."""

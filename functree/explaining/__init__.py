"""Conditions, rules and explanations: a tree in words."""

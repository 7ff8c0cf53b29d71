"""The model format."""

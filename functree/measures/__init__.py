"""The definitions of impurity and gain."""

"""The immutable values that everything else is a function of."""

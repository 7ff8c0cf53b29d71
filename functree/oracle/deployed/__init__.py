"""Whether a model still predicts the same once it has been converted, with no training data."""

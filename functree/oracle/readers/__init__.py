"""Other programs' trees, as ordinary functree trees."""

"""Generated tables, and the search among them for one on which a builder is wrong."""

"""The one grower. It takes a whole level of the tree in each step, on arrays."""

"""Decision trees: one structure and one grower, varied by policy."""

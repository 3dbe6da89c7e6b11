"""Hidden states as the clusters of ordered rows."""

"""OneR."""

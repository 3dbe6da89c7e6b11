"""PART, which draws rules from partial C4.5 trees."""

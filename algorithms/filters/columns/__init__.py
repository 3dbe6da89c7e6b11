"""Filters that learn a rule for each column."""

"""Filters of ordered rows."""

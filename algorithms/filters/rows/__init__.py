"""Filters that keep, drop or repeat rows."""

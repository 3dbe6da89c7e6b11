"""Conditions and computed columns."""

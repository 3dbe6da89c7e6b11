"""Collinearity diagnostics."""

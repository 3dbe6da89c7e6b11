"""Readers of statistical packages' files."""

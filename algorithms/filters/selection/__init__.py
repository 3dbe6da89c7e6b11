"""Ranking and choosing columns."""

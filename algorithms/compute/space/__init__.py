"""Rows as points: their distances, and the search for neighbours."""

"""Columns as bytes, so that a tree can be grown from histograms."""

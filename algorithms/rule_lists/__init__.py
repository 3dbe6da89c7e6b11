"""Ordered lists of rules, which RIPPER and PART both learn: their model and their views."""

"""Learners of simple rules."""

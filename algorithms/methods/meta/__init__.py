"""Learners that are built around other learners."""

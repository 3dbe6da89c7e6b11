"""Exercises, assignments and marking, with no Qt. docs/exercises.md describes them."""

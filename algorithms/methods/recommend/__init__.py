"""Collaborative filtering: learners of a rating from a user and an item column."""

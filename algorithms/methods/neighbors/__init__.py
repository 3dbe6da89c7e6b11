"""Learners that predict from the most similar training rows."""

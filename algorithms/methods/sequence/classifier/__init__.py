"""A hidden Markov model for each class."""

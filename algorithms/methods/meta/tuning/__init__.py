"""Learners that search for their own settings, on the training rows alone."""

"""Multinomial Bayes, for counts of words."""

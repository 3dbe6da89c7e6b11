"""AdaBoost.M1."""

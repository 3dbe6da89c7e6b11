"""The steps of Preprocess."""

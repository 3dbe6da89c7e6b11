"""Filters, and the pipeline that refits them inside each fold."""

"""Free text as columns."""

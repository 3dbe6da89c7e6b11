"""Methods that describe many columns by a few."""

"""Views of a table itself, before any method has run."""

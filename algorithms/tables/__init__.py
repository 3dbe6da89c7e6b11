"""Steps that make a table of other rows: join, append, group, pivot and unpivot."""

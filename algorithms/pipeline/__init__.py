"""Steps in order, refitted in each fold and applied to new rows."""

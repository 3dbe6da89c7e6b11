"""What kind of values a column of cells holds."""

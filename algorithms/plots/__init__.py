"""Pictures of a table's columns that filters, methods and evaluation share."""

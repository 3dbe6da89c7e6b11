"""Finding the table in a sheet of cells, and the kind of each column."""

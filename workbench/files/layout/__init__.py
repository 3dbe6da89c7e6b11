"""Where the table lies among the rows of a file or a sheet."""

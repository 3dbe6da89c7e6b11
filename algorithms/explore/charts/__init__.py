"""The Chart view of a table: groups compared and tested, lines over time, and scatters."""

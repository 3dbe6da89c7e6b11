"""Reading and writing data files and projects. No Qt, and nothing heavy at import."""

"""Pictures, animations and reports for files and the clipboard."""

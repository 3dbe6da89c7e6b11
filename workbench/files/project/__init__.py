"""The `.namu` project file."""

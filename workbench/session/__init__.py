"""The open dataset, its history, the runs and the selection. No Qt."""

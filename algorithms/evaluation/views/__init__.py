"""The pictures and tables of an evaluation."""

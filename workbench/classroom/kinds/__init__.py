"""The kinds of exercise. Each draws a small table, and asks about a real run on it."""

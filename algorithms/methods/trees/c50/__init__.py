"""C5.0: trees, rule sets and boosting."""

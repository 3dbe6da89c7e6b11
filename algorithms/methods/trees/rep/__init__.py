"""The tree with reduced-error pruning."""

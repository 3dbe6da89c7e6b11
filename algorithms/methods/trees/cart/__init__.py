"""CART, with cost-complexity pruning."""

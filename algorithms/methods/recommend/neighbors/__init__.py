"""User-based and item-based collaborative filtering."""

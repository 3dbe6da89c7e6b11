"""A widget for each kind of block, and the view that stacks them."""

"""The tree viewer: layout, painting and the widget around them."""

"""Association rules: items that turn up together."""

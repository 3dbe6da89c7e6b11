"""Why, for any model: contributions to one row, importance, and partial dependence."""

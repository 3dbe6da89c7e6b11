"""Lines such as `J48 -C 0.25 -M 2`, read as data and written back."""

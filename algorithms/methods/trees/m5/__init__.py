"""M5's model tree."""

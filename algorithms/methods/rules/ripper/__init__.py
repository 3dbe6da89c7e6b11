"""RIPPER, which grows, prunes and optimises rules for one class at a time."""

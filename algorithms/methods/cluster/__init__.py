"""Methods that group rows without a target."""

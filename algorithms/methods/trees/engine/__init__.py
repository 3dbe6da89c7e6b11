"""The compiled core that every tree method shares: tests, scoring, growth and pruning."""

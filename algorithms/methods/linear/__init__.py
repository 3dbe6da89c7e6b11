"""Models that weigh their inputs and add them up: neurons and regression."""

"""The training rows as M5's kernels read them."""

from __future__ import annotations

import numpy as np

from algorithms.core.record import Ints
from algorithms.methods.trees.engine.tables import Tabled
from algorithms.methods.trees.m5.kernels import EPSILON, Rows


def rows_of(tabled: Tabled, order: Ints) -> Rows:
    """The kernels reorder `order`. A column in very small units may be cut between any values."""
    training = tabled.training
    gaps = np.array([EPSILON * (c.span[1] - c.span[0] > 1e3 * EPSILON) for c in training.columns])
    weights = training.weights / training.weights.mean()
    return Rows(tabled.data.addresses, gaps, tabled.data.target, weights, order)

"""Finding each value's bin."""

from __future__ import annotations

from typing import TypeAlias

import numpy as np
from numpy.typing import NDArray

from algorithms.compute.kernels import kernel
from algorithms.core.record import Floats, Ints

Bytes: TypeAlias = NDArray[np.uint8]


@kernel
def find_bins(values: Floats, cuts: Floats, bins: Bytes) -> None:
    """1 + the number of cuts below each value, or 0 for a missing one. At most 254 cuts."""
    padded = np.full(256, np.inf)
    for place in range(len(cuts)):
        padded[place] = cuts[place]
    for row in range(len(values)):
        value, below = values[row], np.uint64(0)
        for power in range(7, -1, -1):  # a binary search with no jumps, so that rows overlap
            step = np.uint64(1 << power)
            below += step * np.uint64(padded[below + step - np.uint64(1)] < value)
        bins[row] = (below + np.uint64(1)) * np.uint64(value == value)


@kernel
def earlier_means(
    labels: Ints, target: Floats, weights: Floats, units: Ints, order: Ints, prior: float
) -> Floats:
    """For each row, the mean target of its label over the units that come earlier in `order`.
    Each label starts with `prior` rows whose target is 0."""
    size = 0
    for label in labels:
        size = max(size, label + 1)
    sums, counts, means = np.zeros(size), np.full(size, prior), np.empty(len(labels))
    counted = 0
    for place in range(len(order)):
        row = order[place]
        while units[order[counted]] != units[row]:
            earlier = order[counted]
            sums[labels[earlier]] += weights[earlier] * target[earlier]
            counts[labels[earlier]] += weights[earlier]
            counted += 1
        means[row] = sums[labels[row]] / counts[labels[row]]
    return means

"""Cuts a column's sorted numbers into intervals."""

from __future__ import annotations

import numpy as np

from algorithms.compute.kernels import inline_kernel, kernel
from algorithms.core.record import Floats, Ints


@inline_kernel
def _count(counts: Floats, best: int, codes: Ints, weights: Floats, start: int, end: int) -> int:
    """Add rows to `counts`, and give its commonest class; ties go to the first."""
    for row in range(start, end):
        code = codes[row]
        counts[code] += weights[row]
        if counts[code] > counts[best] or (counts[code] == counts[best] and code < best):
            best = code
    return best


@kernel
def interval_cuts(
    values: Floats, codes: Ints, weights: Floats, classes: int, enough: float
) -> Floats:
    """The boundaries between intervals of different classes, for values in ascending order."""
    cuts, found = np.empty(len(values)), 0
    interval, alone = np.zeros(classes), np.zeros(classes)
    first, start, best, previous = 0, 0, 0, -1
    while first < len(values):
        end, own = start, -1
        if start < len(values):
            while end < len(values) and values[end] == values[start]:
                end += 1
            own = _count(alone, 0, codes, weights, start, end)
            for row in range(start, end):
                alone[codes[row]] = 0.0
        if own >= 0 and (interval[best] < enough or own == best):
            best, start = _count(interval, best, codes, weights, start, end), end
            continue
        if previous >= 0 and best != previous:
            middle = values[first - 1] / 2 + values[first] / 2
            cuts[found] = middle if values[first - 1] < middle else values[first]
            found += 1
        for row in range(first, start):
            interval[codes[row]] = 0.0
        first, previous, best = start, best, 0
    return cuts[:found].copy()

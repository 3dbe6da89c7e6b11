"""The exact search for neighbours. `columns` has an input in each line, and `x` a row in each."""

from __future__ import annotations

import numpy as np

from algorithms.compute.kernels import kernel
from algorithms.core.record import Bools, Floats

TILE = 8  # rows that share each block of training rows while it is in the cache
SOFTENING = 0.001  # keeps the vote of a row at distance 0 finite
_BLOCK = 1024


@kernel
def _add_squares(totals: Floats, others: Floats, value: float, nominal: bool) -> None:
    if nominal:
        for other in range(len(totals)):
            totals[other] += 0.0 if others[other] == value else 1.0
    elif value == value:
        farthest = max(value, 1 - value)
        for other in range(len(totals)):
            gap = others[other] - value
            gap = gap if gap == gap else farthest
            totals[other] += gap * gap
    else:
        for other in range(len(totals)):
            known = others[other]
            gap = max(known, 1 - known) if known == known else 1.0
            totals[other] += gap * gap


@kernel
def squared_distances(columns: Floats, nominal: Bools, x: Floats) -> Floats:
    """A missing cell is as far away as it could be."""
    squares = np.zeros((len(x), columns.shape[1]))
    for start in range(0, columns.shape[1], _BLOCK):
        for row in range(len(x)):
            totals = squares[row, start : start + _BLOCK]
            for place in range(len(columns)):
                others = columns[place, start : start + _BLOCK]
                _add_squares(totals, others, x[row, place], nominal[place])
    return squares


@kernel
def _kth_smallest(values: Floats, heap: Floats) -> float:
    """`heap` has room for k values, and keeps the largest of the smallest on top."""
    for place in range(len(heap)):
        heap[place] = np.inf
    top = np.inf
    for other in range(len(values)):
        value = values[other]
        if value < top:
            place, child = 0, 1
            while child < len(heap):
                if child + 1 < len(heap) and heap[child + 1] > heap[child]:
                    child += 1
                if heap[child] <= value:
                    break
                heap[place] = heap[child]
                place, child = child, 2 * child + 1
            heap[place] = value
            top = heap[0]
    return top


@kernel
def vote(
    columns: Floats,
    nominal: Bools,
    x: Floats,
    targets: Floats,
    weights: Floats,
    classes: int,
    k: int,
    by_distance: bool,
) -> Floats:
    """Class probabilities, or the mean if `classes` is 0. Rows tied with the k-th vote too."""
    result, heap = np.empty((len(x), max(classes, 1))), np.empty(k)
    start = 1 / len(targets) if classes else 0.0
    for first in range(0, len(x), TILE):
        tile = squared_distances(columns, nominal, x[first : first + TILE])
        for row in range(len(tile)):
            squares, tally = tile[row], result[first + row]
            reach, total = _kth_smallest(squares, heap), classes / len(targets)
            for code in range(len(tally)):
                tally[code] = start
            for other in range(len(squares)):
                if squares[other] <= reach:
                    weight = weights[other]
                    if by_distance:
                        weight /= np.sqrt(squares[other]) + SOFTENING
                    total += weight
                    if classes:
                        tally[int(targets[other])] += weight
                    else:
                        tally[0] += weight * targets[other]
            for code in range(len(tally)):
                tally[code] /= total
    return result

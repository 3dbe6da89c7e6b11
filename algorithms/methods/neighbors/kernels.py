"""The plain search for neighbours, which copes with missing cells and any number of ties.

Distances are reduced ones, added up in the order of the columns, which decides ties as in WEKA.
"""

from __future__ import annotations

from typing import NamedTuple

import numpy as np

from algorithms.compute.heap import replace_largest
from algorithms.compute.kernels import inline_kernel, kernel
from algorithms.compute.space.norms import gathered, raised
from algorithms.core.record import Bools, Floats, Ints

TILE = 8  # rows that share each block of training rows while it is in the cache
SOFTENING = 0.001  # keeps the vote of a row at distance 0 finite
_BLOCK = 1024


class Stored(NamedTuple):
    """The training rows. `columns` has shape (inputs, rows), and `bounds` holds the least and
    greatest value of each input, of shape (inputs, 2)."""

    columns: Floats
    nominal: Bools
    bounds: Floats
    power: float


class Ballot(NamedTuple):
    """How rows vote. `classes` is 0 for a numeric target, and each class begins with `start`.
    With a `root` above 0 votes fall with the distance, `factor` × reduced distance ** `root`."""

    targets: Floats
    weights: Floats
    classes: int
    start: float
    root: float
    factor: float


@inline_kernel
def gap_between(value: float, other: float, low: float, high: float) -> float:
    """A missing number is as far away as it could be."""
    if value != value:
        return max(other - low, high - other) if other == other else high - low
    return abs(other - value) if other == other else max(value - low, high - value)


@kernel
def _add_column(
    totals: Floats,
    others: Floats,
    value: float,
    nominal: bool,
    low: float,
    high: float,
    power: float,
) -> None:
    if nominal and power < np.inf:
        for other in range(len(totals)):
            totals[other] += 0.0 if others[other] == value else 1.0
    elif power == 2.0:
        for other in range(len(totals)):
            gap = gap_between(value, others[other], low, high)
            totals[other] += gap * gap
    elif power == 1.0:
        for other in range(len(totals)):
            totals[other] += gap_between(value, others[other], low, high)
    else:
        for other in range(len(totals)):
            gap = 0.0 if others[other] == value else 1.0
            gap = gap if nominal else gap_between(value, others[other], low, high)
            totals[other] = gathered(totals[other], raised(gap, power), power)


@kernel
def reduced_distances(stored: Stored, x: Floats) -> Floats:
    """From each row of `x`, of shape (queries, inputs), to each training row."""
    columns, nominal, bounds, power = stored
    reduced = np.zeros((len(x), columns.shape[1]))
    for start in range(0, columns.shape[1], _BLOCK):
        for row in range(len(x)):
            totals = reduced[row, start : start + _BLOCK]
            for place in range(len(columns)):
                others, low, high = (
                    columns[place, start : start + _BLOCK],
                    bounds[place, 0],
                    bounds[place, 1],
                )
                _add_column(totals, others, x[row, place], nominal[place], low, high, power)
    return reduced


@kernel
def scan_and_vote(stored: Stored, ballot: Ballot, x: Floats, k: int) -> Floats:
    """Class probabilities or the mean for each row of `x`. Rows tied with the k-th vote too."""
    result, every = np.empty((len(x), max(ballot.classes, 1))), np.arange(len(ballot.targets))
    keys, nearest = np.empty((1, k)), np.zeros((1, k), np.int64)
    for first in range(0, len(x), TILE):
        tile = reduced_distances(stored, x[first : first + TILE])
        for row in range(len(tile)):
            for place in range(k):
                keys[0, place] = np.inf
            reach = np.inf
            for other in range(tile.shape[1]):
                if tile[row, other] < reach:
                    replace_largest(keys, nearest, 0, tile[row, other], other)
                    reach = keys[0, 0]
            _count(ballot, every, tile[row], reach, result[first + row])
    return result


@kernel
def vote(ballot: Ballot, voters: Ints, reduced: Floats) -> Floats:
    """The same from known neighbours and their distances, both of shape (queries, k)."""
    result = np.empty((len(voters), max(ballot.classes, 1)))
    for row in range(len(voters)):
        _count(ballot, voters[row], reduced[row], np.inf, result[row])
    return result


@kernel
def _count(ballot: Ballot, voters: Ints, reduced: Floats, reach: float, tally: Floats) -> None:
    targets, weights, classes, start, root, factor = ballot
    total = classes / len(targets) if start else 0.0
    for code in range(len(tally)):
        tally[code] = start
    for place in range(len(voters)):
        if reduced[place] <= reach:
            weight, target = weights[voters[place]], targets[voters[place]]
            if root:
                weight /= factor * min(reduced[place], 1e300) ** root + SOFTENING
            total += weight
            if classes:
                tally[int(target)] += weight
            else:
                tally[0] += weight * target
    for code in range(len(tally)):
        tally[code] /= total

"""The order in which OPTICS visits the rows. Every pair is measured, but none is stored.

A row's core distance is the radius that holds enough rows. Its reachability from another row is
the larger of their distance and that row's core distance.
"""

from __future__ import annotations

from typing import NamedTuple

import numpy as np

from algorithms.compute import pool
from algorithms.compute.distances import (
    WORK,
)
from algorithms.compute.heap import replace_largest
from algorithms.compute.kernels import kernel
from algorithms.compute.space.metric import (
    effort,
)
from algorithms.compute.space.norms import Norm, measure
from algorithms.contract.steps import Step, Steps
from algorithms.core.record import Bools, Floats, Ints
from algorithms.methods.cluster.space import Space

_BLOCK = 256


class Walk(NamedTuple):
    """`order` lists the rows as they were visited. The other arrays are by row: `source` is the
    row that each was reached from. The first has source -1 and an infinite reachability."""

    order: Ints
    reachability: Floats
    core: Floats
    source: Ints


def walk(space: Space, min_points: int) -> Steps[Walk]:
    """Always go on to the unvisited row that is easiest to reach, the first of equals."""
    points, weights = space.points, np.array(space.weights)
    rows, columns = points.shape
    padded = np.pad(points, ((0, -rows % _BLOCK), (0, 0)), constant_values=np.inf)
    blocks = padded.reshape(-1, _BLOCK, columns).transpose(0, 2, 1).copy()
    # However light the nearest rows are, this many of them weigh enough.
    needed = min(int(np.searchsorted(np.cumsum(np.sort(weights)), min_points)) + 1, rows)
    found = Walk(np.zeros(rows, np.int64), np.full(rows, np.inf), np.empty(rows), np.full(rows, -1))
    waiting = np.ones(rows, np.bool_)
    cost = rows * (columns * effort(space.norm) + 10) + 500 * needed
    for part in pool.chunks(rows, 4 * WORK // cost + 1):
        given = space.norm, blocks, points, weights, float(min_points), needed
        _visit(*given, found, waiting, part.start, part.stop)
        yield Step(part.stop / rows)
    distances = space.metric.distances
    return Walk(found.order, distances(found.reachability), distances(found.core), found.source)


@kernel
def _visit(
    norm: Norm,
    blocks: Floats,
    points: Floats,
    weights: Floats,
    enough: float,
    needed: int,
    found: Walk,
    waiting: Bools,
    start: int,
    stop: int,
) -> None:
    order, reachability, core, source = found
    rows, reduced = len(points), np.empty(len(blocks) * _BLOCK)
    keys, nearest = np.empty((1, needed)), np.zeros((1, needed), np.int64)
    for visit in range(start, stop):
        row = order[visit]
        waiting[row] = False
        for block in range(len(blocks)):
            measure(norm, blocks, block, points, row, reduced[block * _BLOCK :])
        for place in range(needed):
            keys[0, place] = np.inf
        for other in range(rows):
            if reduced[other] < keys[0, 0]:
                replace_largest(keys, nearest, 0, reduced[other], other)

        # The farthest are let go for as long as the rest weigh enough.
        weight = 0.0
        for place in range(needed):
            weight += weights[nearest[0, place]]
        while weight - weights[nearest[0, 0]] >= enough:
            weight -= weights[nearest[0, 0]]
            replace_largest(keys, nearest, 0, -1.0, row)
        radius = core[row] = max(keys[0, 0], 0.0)

        best, least = -1, np.inf
        for other in range(rows):
            reach = max(reduced[other], radius) if waiting[other] else np.inf
            if reach < reachability[other]:
                reachability[other], source[other] = reach, row
            if (reachability[other] if waiting[other] else np.inf) < least:
                best, least = other, reachability[other]
        if visit + 1 < rows:
            order[visit + 1] = max(best, 0)

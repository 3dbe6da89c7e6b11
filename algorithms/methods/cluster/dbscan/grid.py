"""DBSCAN's clusters in a long table of two numeric columns, found on a grid.

A cell is so small that its rows are all within the radius of each other. So a full cell holds only
cores, and clusters join cell by cell. The result is that of the row-by-row expansion.
"""

from __future__ import annotations

import math
from functools import partial
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from algorithms.compute import pool
from algorithms.compute.distances import (
    WORK,
)
from algorithms.compute.kernels import inline_kernel, kernel
from algorithms.compute.pacing import detached, paced
from algorithms.contract.steps import WHOLE, Steps, aside
from algorithms.core.record import Bools, Floats, Ints
from algorithms.methods.cluster.space import Space

_FROM_ROWS = 30_000
_CELLS_AT_ONCE = 16_384
_REACH = 2  # cells, in each direction
_SPAN = 2 * _REACH + 1


class _Grid(NamedTuple):
    """Rows are sorted by cell, and cell c holds those from `starts[c]` up to `starts[c + 1]`.
    `around[c, line]` gives the first and the end of the cells in one line of its neighbourhood."""

    x: Floats
    y: Floats
    starts: Ints
    around: NDArray[np.int32]
    limit: float


def on_grid(space: Space, radius: float, min_points: int) -> Steps[tuple[Ints, Bools] | None]:
    """Each row's cluster and whether it is a core, or None where a grid would not be quick."""
    points, side = space.points, radius / math.sqrt(2) * (1 - 1e-6)
    if points.shape[1] != 2 or len(points) < _FROM_ROWS or not 1e-100 < radius < 1e100:
        return None
    if space.metric.distance != "euclidean" or space.norm.labels:
        return None
    across, up = ((values - values.min()) / side for values in points.T)
    if max(across.max(), up.max()) > 2**26:
        return None
    height = int(up.max()) + _SPAN
    keys = across.astype(np.int64) * height + up.astype(np.int64)
    order = yield from detached(partial(np.argsort, keys))
    keys = keys[order]
    starts = np.append(np.flatnonzero(np.diff(keys, prepend=-1)), len(keys))
    x, y = points.take(order, axis=0).T.copy()
    grid = _Grid(x, y, starts, _neighbourhoods(keys[starts[:-1]], height), radius * radius)
    parts = [(part.start, part.stop) for part in pool.chunks(len(starts) - 1, _CELLS_AT_ONCE)]

    core, weights = np.zeros(len(keys), np.bool_), space.weights[order]
    marking = partial(_mark_cores, grid, weights, float(min_points), core)
    if not all((yield from aside(paced(lambda part: marking(*part), parts)))):
        return None
    boxes, parents = _core_boxes(grid, core), np.arange(len(starts) - 1)
    for part, stage in zip(parts, WHOLE.split(len(parts)), strict=True):
        if not _join_cells(grid, core, boxes, parents, *part):
            return None
        yield stage.step()

    # Clusters are numbered by their first core rows, as the expansion would meet them.
    firsts = _first_cores(grid, core, order, parents)
    found = np.unique(firsts[firsts < len(keys)])
    of_cell = np.where(firsts < len(keys), np.searchsorted(found, firsts), -1)
    labels, marks = np.empty(len(keys), np.int64), np.empty(len(keys), np.bool_)
    yield from aside(paced(lambda part: _label(grid, core, of_cell, order, labels, *part), parts))
    marks[order] = core
    return labels, marks


@kernel
def _neighbourhoods(keys: Ints, height: int) -> NDArray[np.int32]:
    around = np.empty((len(keys), _SPAN, 2), np.int32)
    for line in range(_SPAN):
        first = end = 0
        for cell in range(len(keys)):
            middle = keys[cell] + (line - _REACH) * height
            while first < len(keys) and keys[first] < middle - _REACH:
                first += 1
            while end < len(keys) and keys[end] <= middle + _REACH:
                end += 1
            around[cell, line, 0], around[cell, line, 1] = first, end
    return around


@inline_kernel
def _square(across: float, up: float) -> float:
    return across * across + up * up


@kernel
def _mark_cores(
    grid: _Grid, weights: Floats, enough: float, core: Bools, start: int, stop: int
) -> bool:
    """False if it gave up, because a core needs so many rows that a tree is quicker."""
    x, y, starts, around, limit = grid
    work = 0
    for cell in range(start, stop):
        own = 0.0
        for row in range(starts[cell], starts[cell + 1]):
            own += weights[row]
        for row in range(starts[cell], starts[cell + 1]):
            total = own if own >= enough else 0.0
            for turn in range(_SPAN):
                if total >= enough:
                    break
                line = (turn + _REACH) % _SPAN  # its own line first
                first, end = starts[around[cell, line, 0]], starts[around[cell, line, 1]]
                for other in range(first, end):
                    total += weights[other] * (
                        _square(x[row] - x[other], y[row] - y[other]) <= limit
                    )
                work += end - first
            core[row] = total >= enough
            if work > 2 * WORK:
                return False
    return True


@kernel
def _core_boxes(grid: _Grid, core: Bools) -> Floats:
    """The left, right, bottom and top of each cell's cores; inside out if it has none."""
    x, y, starts, _, _ = grid
    boxes = np.empty((len(starts) - 1, 4))
    for cell in range(len(boxes)):
        left, right, bottom, top = np.inf, -np.inf, np.inf, -np.inf
        for row in range(starts[cell], starts[cell + 1]):
            if core[row]:
                left, right = min(left, x[row]), max(right, x[row])
                bottom, top = min(bottom, y[row]), max(top, y[row])
        boxes[cell, 0], boxes[cell, 1], boxes[cell, 2], boxes[cell, 3] = left, right, bottom, top
    return boxes


@inline_kernel
def _root(parents: Ints, cell: int) -> int:
    while parents[cell] != cell:
        parents[cell] = parents[parents[cell]]
        cell = parents[cell]
    return cell


@kernel
def _join_cells(
    grid: _Grid, core: Bools, boxes: Floats, parents: Ints, start: int, stop: int
) -> bool:
    """Unite cells that have cores within reach of each other. False if it gave up, because two
    crowded cells nearly touch."""
    x, y, starts, around, limit = grid
    work = 0
    for cell in range(start, stop):
        for line in range(_REACH + 1 if boxes[cell, 0] < np.inf else 0):
            for other in range(around[cell, line, 0], min(around[cell, line, 1], cell)):
                if boxes[other, 0] == np.inf or _root(parents, cell) == _root(parents, other):
                    continue
                touching = False
                for row in range(starts[cell], starts[cell + 1]):
                    across = x[row] - min(max(x[row], boxes[other, 0]), boxes[other, 1])
                    up = y[row] - min(max(y[row], boxes[other, 2]), boxes[other, 3])
                    if not core[row] or _square(across, up) > limit:
                        continue
                    for far in range(starts[other], starts[other + 1]):
                        work += 1
                        if (
                            touching := core[far]
                            and _square(x[row] - x[far], y[row] - y[far]) <= limit
                        ):
                            parents[_root(parents, cell)] = _root(parents, other)
                            break
                    if work > 2 * WORK:
                        return False
                    if touching:
                        break
    return True


@kernel
def _first_cores(grid: _Grid, core: Bools, order: Ints, parents: Ints) -> Ints:
    """For each cell, the first core row of its cluster, or the number of rows if it has no core."""
    starts, firsts = grid.starts, np.full(len(parents), len(order))
    for cell in range(len(parents)):
        root = _root(parents, cell)
        for row in range(starts[cell], starts[cell + 1]):
            if core[row]:
                firsts[root] = min(firsts[root], order[row])
    for cell in range(len(parents)):
        firsts[cell] = firsts[_root(parents, cell)]
    return firsts


@kernel
def _label(
    grid: _Grid, core: Bools, of_cell: Ints, order: Ints, labels: Ints, start: int, stop: int
) -> None:
    """A border row takes the earliest cluster that has a core within reach."""
    x, y, starts, around, limit = grid
    for cell in range(start, stop):
        for row in range(starts[cell], starts[cell + 1]):
            best = of_cell[cell]
            for line in range(0 if core[row] else _SPAN):
                for other in range(around[cell, line, 0], around[cell, line, 1]):
                    if of_cell[other] < 0 or 0 <= best <= of_cell[other]:
                        continue
                    for far in range(starts[other], starts[other + 1]):
                        if core[far] and _square(x[row] - x[far], y[row] - y[far]) <= limit:
                            best = of_cell[other]
                            break
            labels[order[row]] = best

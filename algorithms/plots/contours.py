"""Lines along which a function on a grid has one value, by marching squares."""

from __future__ import annotations

import numpy as np

from algorithms.core.record import Floats


def contour(xs: Floats, ys: Floats, values: Floats, level: float) -> tuple[Floats, Floats]:
    """The x and y of a `Line`, in which NaN parts one curve from the next. `values[row, column]`
    lies at `ys[row]` and `xs[column]`."""
    places = np.arange(values.size).reshape(values.shape)
    corners = np.stack(
        [places[:-1, :-1], places[:-1, 1:], places[1:, 1:], places[1:, :-1]], axis=-1
    )
    heights, ends = values.ravel() - level, np.stack([corners, np.roll(corners, -1, -1)], axis=-1)
    above = heights[ends] > 0
    # A square's sides are crossed an even number of times, so the crossings come in pairs.
    crossed = np.sort(ends[above[..., 0] != above[..., 1]], axis=1)
    sides, joined = np.unique(crossed, axis=0, return_inverse=True)
    first, second = sides.T
    along = heights[first] / (heights[first] - heights[second])
    path = _chained(joined.reshape(-1, 2).tolist(), len(sides))
    x, y = (grid.ravel() for grid in np.meshgrid(xs, ys))
    x, y = (np.append(v[first] + along * (v[second] - v[first]), np.nan)[path] for v in (x, y))
    return x, y


def _chained(segments: list[list[int]], count: int) -> list[int]:
    """Points in the order of their curves, so that dashes run on; `count` ends each curve."""
    neighbours: list[list[int]] = [[] for _ in range(count)]
    for first, second in segments:
        neighbours[first].append(second)
        neighbours[second].append(first)
    path = []
    for start in sorted(range(count), key=lambda point: len(neighbours[point])):
        if neighbours[start]:
            path.append(start)
            while neighbours[path[-1]]:
                path.append(neighbours[path[-1]].pop())
                neighbours[path[-1]].remove(path[-2])
            path.append(count)
    return path

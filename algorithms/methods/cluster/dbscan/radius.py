"""Choosing DBSCAN's radius from the k-distance plot (Ester and others, 1996, section 4.2)."""

from __future__ import annotations

import math

import numpy as np

from algorithms.compute.random_numbers import spread_sample
from algorithms.compute.space import kdtree, search
from algorithms.contract.steps import Steps, aside, finish
from algorithms.core.record import Floats
from algorithms.methods.cluster.space import Space

_ROUNDING = 1e-20  # what is left of the distance between rows that point the same way


def k_distances(space: Space, k: int) -> Steps[Floats]:
    """The radius that holds k rows, ascending, for every row or for a sample. Neighbours are always
    sought among all rows."""
    points, k = space.points, min(k, len(space.points))
    rows = spread_sample(len(points), min(2000 if points.size < 2_000_000 else 500, 10**7 // k + 2))
    tree = yield from aside(kdtree.build(points, space.norm))
    _, reduced = yield from search.nearest_rows(tree, points[rows], k)
    return np.sort(space.metric.distances(reduced[:, 0]))


def knee(distances: Floats, columns: int) -> int:
    """Where the curve has turned upwards: where the ball has twice the volume that it has at the
    point farthest below the chord. At that point itself about one row in eight is not yet a
    core, which breaks thin clusters into pieces."""
    chord = np.linspace(distances[0], distances[-1], len(distances))
    bend = distances[::-1][(chord - distances)[::-1].argmax()]
    misses = np.abs(distances - bend * 2 ** (1 / max(columns, 2)))
    return len(distances) - 1 - int(misses[::-1].argmin())


def suggested_radius(distances: Floats, space: Space) -> float:
    """From ascending k-distances."""
    radius = float(distances[knee(distances, space.encoder.width)])
    nothing = 0.0 if space.metric.by_columns else _ROUNDING
    if radius <= nothing:
        # Most rows have duplicates enough, so the radius should just keep distinct rows apart.
        rows = spread_sample(len(space.points), 500)
        gaps = finish(space.distances(rows[1:], rows[:-1])).diagonal()
        apart = np.concatenate([distances, gaps])
        radius = float(apart[apart > nothing].min(initial=np.inf)) / 2
    return _rounded_up(radius) if math.isfinite(radius) else 1.0


def _rounded_up(radius: float) -> float:
    """To three figures, so that the radius on show gives the same clusters when typed in."""
    unit = 10.0 ** (math.floor(math.log10(radius)) - 2)
    return float(f"{(math.floor(radius / unit * (1 + 1e-12)) + 1) * unit:.3g}")

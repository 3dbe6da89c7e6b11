"""Choosing DBSCAN's radius from the k-distance plot (Ester and others, 1996, section 4.2)."""

from __future__ import annotations

import math

import numpy as np

from algorithms.compute import kdtree
from algorithms.compute.random_numbers import spread_sample
from algorithms.contract.steps import Steps
from algorithms.core.record import Floats


def k_distances(tree: kdtree.Tree, points: Floats, k: int) -> Steps[Floats]:
    """Ascending, for every row or for a sample. Neighbours are always sought among all rows."""
    rows = spread_sample(len(points), 2000 if points.size < 2_000_000 else 500)
    return np.sort((yield from kdtree.kth_distances(tree, points, rows, min(k, len(points)))))


def knee(distances: Floats, columns: int) -> int:
    """Where the curve has turned upwards: where the ball has twice the volume that it has at the
    point farthest below the chord. At that point itself about one row in eight is not yet a
    core, which breaks thin clusters into pieces."""
    chord = np.linspace(distances[0], distances[-1], len(distances))
    bend = distances[::-1][(chord - distances)[::-1].argmax()]
    misses = np.abs(distances - bend * 2 ** (1 / max(columns, 2)))
    return len(distances) - 1 - int(misses[::-1].argmin())


def suggested_radius(distances: Floats, points: Floats) -> float:
    radius = float(distances[knee(distances, points.shape[1])])
    if not radius:
        # Most rows have duplicates enough, so the radius should just keep distinct rows apart.
        gaps = np.linalg.norm(np.diff(points[spread_sample(len(points), 500)], axis=0), axis=1)
        apart = np.concatenate([distances, gaps])
        radius = float(apart[apart > 0].min(initial=np.inf)) / 2
    return _rounded_up(radius) if math.isfinite(radius) else 1.0


def _rounded_up(radius: float) -> float:
    """To three figures, so that the radius on show gives the same clusters when typed in."""
    unit = 10.0 ** (math.floor(math.log10(radius)) - 2)
    return float(f"{(math.floor(radius / unit * (1 + 1e-12)) + 1) * unit:.3g}")

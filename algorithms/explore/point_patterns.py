"""Made-up points in the plane that tell methods apart. Each fills a square from 0 to 10."""

from __future__ import annotations

from collections.abc import Callable

import numpy as np

from algorithms.core.record import Floats, Ints
from algorithms.core.table import Column, Table


def blobs(rows: int, seed: int) -> Table:
    classes = np.arange(rows) % 3
    centres = np.array([[2.5, 3.0], [7.5, 3.2], [5.0, 7.5]])
    return _scattered(centres[classes], classes, 0.7, seed)


def moons(rows: int, seed: int) -> Table:
    classes = np.arange(rows) % 2
    angles = np.linspace(0, np.pi, rows) + np.pi * classes
    centres = np.array([[3.6, 4.3], [6.4, 5.7]])
    return _scattered(centres[classes] + _polar(2.8, angles), classes, 0.16, seed)


def rings(rows: int, seed: int) -> Table:
    # The outer ring is longer, so it takes two rows in three and both are about as dense.
    classes = np.minimum(np.arange(rows) % 3, 1)
    angles = np.linspace(0, 2 * np.pi, rows, endpoint=False)
    return _scattered(5 + _polar(1.7 + 2.4 * classes, angles), classes, 0.18, seed)


def xor(rows: int, seed: int) -> Table:
    corners = np.arange(rows) % 4
    centres = np.array([[2.7, 2.7], [2.7, 7.3], [7.3, 7.3], [7.3, 2.7]])
    return _scattered(centres[corners], corners % 2, 0.7, seed)


def spiral(rows: int, seed: int) -> Table:
    classes = np.arange(rows) % 2
    along = np.sqrt(np.linspace(0.015, 1, rows))  # the root spaces points evenly along an arm
    angles = 3.2 * np.pi * along + np.pi * classes
    return _scattered(5 + _polar(4.6 * along, angles), classes, 0.11, seed)


SHAPES: dict[str, Callable[[int, int], Table]] = {
    shape.__name__: shape for shape in (blobs, moons, rings, xor, spiral)
}


def _polar(radii: Floats | float, angles: Floats) -> Floats:
    return np.column_stack([radii * np.cos(angles), radii * np.sin(angles)])


def _scattered(points: Floats, classes: Ints, spread: float, seed: int) -> Table:
    random = np.random.default_rng(seed)
    order = random.permutation(len(classes))
    x, y = np.clip(random.normal(points, spread), 0, 10).round(3)[order].T
    labels = tuple("ABC"[: classes.max(initial=0) + 1])
    target = Column("class", classes[order].astype(np.float64), "nominal", labels)
    return Table.of([Column("x", x), Column("y", y), target], "class")

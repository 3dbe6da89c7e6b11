"""Minkowski distances between packed rows, in kernels.

They give *reduced* distances, which lack the last root: the sum of |gap| to the power p, or for
Chebyshev the largest |gap|. Two different labels have a gap of 1.
"""

from __future__ import annotations

from typing import NamedTuple

import numpy as np

from algorithms.compute.distances import BLOCK, add_squares, measure_block
from algorithms.compute.kernels import inline_kernel, kernel, lean_kernel
from algorithms.core.record import Floats


class Norm(NamedTuple):
    """`power` is infinite for Chebyshev. The last `labels` columns of a row hold label codes."""

    power: float = 2.0
    labels: int = 0


@inline_kernel
def raised(gap: float, power: float) -> float:
    """One column's part of a reduced distance, from a gap that is not negative."""
    if power == 2.0:
        return gap * gap
    if power == 3.0:
        return gap * gap * gap
    return gap if power == 1.0 or power == np.inf else float(gap**power)


@inline_kernel
def gathered(total: float, part: float, power: float) -> float:
    return max(total, part) if power == np.inf else total + part


@inline_kernel
def measure(norm: Norm, blocks: Floats, block: int, points: Floats, row: int, out: Floats) -> None:
    """Reduced distances from `points[row]` to the rows held in `blocks[block, column, place]`.
    A spare place is infinite in every column, and so infinitely far."""
    if norm.power == 2.0 and not norm.labels:
        measure_block(blocks, block, points, row, out)
    else:
        _measure_any(norm, blocks, block, points, row, out)


@lean_kernel
def _measure_any(
    norm: Norm, blocks: Floats, block: int, points: Floats, row: int, out: Floats
) -> None:
    power, numbers, size = norm.power, blocks.shape[1] - norm.labels, blocks.shape[2]
    squared = numbers if power == 2.0 else 0
    add_squares(blocks, block, points, row, squared, out)
    for column in range(squared, numbers):
        value = points[row, column]
        # Each power has a loop of its own, so that it vectorises.
        if power == 1.0:
            for place in range(size):
                out[place] += abs(blocks[block, column, place] - value)
        elif power == np.inf:
            for place in range(size):
                out[place] = max(out[place], abs(blocks[block, column, place] - value))
        elif power == 3.0:
            for place in range(size):
                out[place] += raised(abs(blocks[block, column, place] - value), 3.0)
        else:
            for place in range(size):
                out[place] += abs(blocks[block, column, place] - value) ** power
    for column in range(numbers, blocks.shape[1]):
        value = points[row, column]
        for place in range(size):
            code = blocks[block, column, place]
            gap = code if code == np.inf else (0.0 if code == value else 1.0)
            out[place] = gathered(out[place], gap, power)


@inline_kernel
def box_distance(
    norm: Norm, low: Floats, high: Floats, node: int, points: Floats, row: int
) -> float:
    """Reduced, and never above that to any row in the box, even after rounding."""
    total, numbers = 0.0, points.shape[1] - norm.labels
    if norm.power == 2.0:
        for column in range(numbers):
            value = points[row, column]
            gap = value - min(max(value, low[node, column]), high[node, column])
            total += gap * gap
        for column in range(numbers, points.shape[1]):
            code = points[row, column]
            total += (code < low[node, column]) | (code > high[node, column])
    else:
        total = _box_distance_any(norm, low, high, node, points, row)
    return total


@lean_kernel
def _box_distance_any(
    norm: Norm, low: Floats, high: Floats, node: int, points: Floats, row: int
) -> float:
    total, numbers = 0.0, points.shape[1] - norm.labels
    for column in range(points.shape[1]):
        value = points[row, column]
        gap = abs(value - min(max(value, low[node, column]), high[node, column]))
        part = raised(gap, norm.power) if column < numbers else (0.0 if gap == 0 else 1.0)
        total = gathered(total, part, norm.power)
    return total


@kernel
def fill_reduced(norm: Norm, points: Floats, others: Floats, result: Floats) -> None:
    """Reduced distances, into `result` of shape (points, others)."""
    blocks, reduced = np.zeros((1, points.shape[1], BLOCK)), np.empty(BLOCK)
    for start in range(0, len(others), BLOCK):
        count = min(BLOCK, len(others) - start)
        for place in range(count):
            for column in range(points.shape[1]):
                blocks[0, column, place] = others[start + place, column]
        for row in range(len(points)):
            measure(norm, blocks, 0, points, row, reduced)
            for place in range(count):
                result[row, start + place] = reduced[place]

"""Euclidean distances, from plain differences.

Expanding the square into dot products would be quicker for wide rows, but it loses values near
1e12 that differ by 1. Rows are instead turned into blocks, so that many are measured at once.
"""

from __future__ import annotations

from collections.abc import Callable
from typing import TypeVar

import numpy as np

from algorithms.compute import pool
from algorithms.compute.encoding import Encoder, Scale
from algorithms.compute.kernels import inline_kernel, kernel
from algorithms.compute.pacing import paced
from algorithms.contract.steps import Steps, within
from algorithms.core.record import Floats, Ints
from algorithms.core.table import Table
from algorithms.core.text import Problem

T = TypeVar("T")

BLOCK = 32
WORK = 30_000_000
"""Arithmetic for one kernel call, counted in cells: some tens of milliseconds."""


def weighted_rows(table: Table) -> Table:
    """The rows that count. Those of weight zero are placed afterwards, like new rows."""
    if not (table.weights > 0).any():
        raise Problem("No row has a weight above zero.")
    return table.take(table.weights > 0)


def measuring_encoder(table: Table, scale: Scale, indicator: float = 0.5**0.5) -> Steps[Encoder]:
    """An encoder whose rows can be measured. Two different labels are a distance of 1 apart."""
    encoder = yield from within(Encoder.fitting(table, scale, indicator=indicator), 0.0, 0.0)
    if not encoder.width:
        raise Problem("The rows do not differ: every input column is constant or empty.")
    if scale == "none":
        spans = (table[column.name].span for column in encoder.columns)
        if not 1e-100 < max(high - low for low, high in spans) < 1e100:
            raise Problem("These numbers are too large or too small to square. Choose a scaling.")
    return encoder


def in_slices(function: Callable[[slice], T], rows: int, cells_a_row: int) -> Steps[list[T]]:
    """`function` over slices of the rows, each short enough for Stop to be felt."""
    size = min(max(WORK // max(cells_a_row, 1), 1), 65_536)
    return (yield from paced(function, pool.chunks(rows, size)))


def encoded(encoder: Encoder, table: Table) -> Steps[Floats]:
    """`encoder.encode`, with pauses."""
    points = encoder.room(table)

    # Narrow tables go in slices that stay in the cache while each column is written across them.
    slices = pool.chunks(table.rows, min(4096, WORK // (10 * encoder.width) + 1))
    yield from paced(lambda rows: encoder.write(table, rows, points[rows]), slices)
    return points


def squared_distances(points: Floats, others: Floats) -> Steps[Floats]:
    """A row for each of `points` and a column for each of `others`."""
    result = np.empty((len(points), len(others)))
    yield from in_slices(
        lambda rows: fill_distances(points[rows], others, result[rows]), len(points), others.size
    )
    return result


def nearest(points: Floats, others: Floats) -> Steps[tuple[Ints, Floats]]:
    """For each point, the nearest of `others` (the first of equals) and the squared distance."""

    def search(rows: slice) -> None:
        squares = np.empty((rows.stop - rows.start, len(others)))
        fill_distances(points[rows], others, squares)
        places[rows] = squares.argmin(axis=1)
        least[rows] = squares[np.arange(len(squares)), places[rows]]

    places, least = np.empty(len(points), np.int64), np.empty(len(points))
    yield from in_slices(search, len(points), others.size + 8 * len(others))
    return places, least


@inline_kernel
def measure_block(blocks: Floats, block: int, others: Floats, other: int, out: Floats) -> None:
    """Squared distances from `others[other]` to the rows held in `blocks[block, column, row]`.

    Columns are added strictly in order, so a tie falls as it does in a plain loop.
    """
    width, size = blocks.shape[1], blocks.shape[2]
    for row in range(size):
        out[row] = 0.0
    whole = width - width % 4
    for column in range(0, whole, 4):
        a, b = others[other, column], others[other, column + 1]
        c, d = others[other, column + 2], others[other, column + 3]
        for row in range(size):
            p, q = blocks[block, column, row] - a, blocks[block, column + 1, row] - b
            r, s = blocks[block, column + 2, row] - c, blocks[block, column + 3, row] - d
            out[row] = out[row] + p * p + q * q + r * r + s * s
    for column in range(whole, width):
        a = others[other, column]
        for row in range(size):
            p = blocks[block, column, row] - a
            out[row] += p * p


@kernel
def fill_distances(points: Floats, others: Floats, result: Floats) -> None:
    blocks, squares = np.zeros((1, points.shape[1], BLOCK)), np.empty(BLOCK)
    for start in range(0, len(points), BLOCK):
        count = min(BLOCK, len(points) - start)
        for row in range(count):
            for column in range(points.shape[1]):
                blocks[0, column, row] = points[start + row, column]
        for other in range(len(others)):
            measure_block(blocks, 0, others, other, squares)
            for row in range(count):
                result[start + row, other] = squares[row]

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
from algorithms.contract.steps import Steps, aside
from algorithms.core.record import Floats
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
    encoder = yield from aside(Encoder.fitting(table, scale, indicator=indicator))
    check_measurable(encoder, table)
    return encoder


def check_measurable(encoder: Encoder, table: Table) -> None:
    if not encoder.width:
        raise Problem("The rows do not differ: every input column is constant or empty.")
    if encoder.scale == "none":
        spans = (table[column.name].span for column in encoder.columns)
        if not 1e-100 < max(high - low for low, high in spans) < 1e100:
            raise Problem("These numbers are too large or too small to square. Choose a scaling.")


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


@inline_kernel
def measure_block(blocks: Floats, block: int, others: Floats, other: int, out: Floats) -> None:
    """Squared distances from `others[other]` to the rows held in `blocks[block, column, row]`.

    Columns are added strictly in order, so a tie falls as it does in a plain loop.
    """
    add_squares(blocks, block, others, other, blocks.shape[1], out)


@inline_kernel
def add_squares(
    blocks: Floats, block: int, others: Floats, other: int, width: int, out: Floats
) -> None:
    """`measure_block` over the first `width` columns."""
    size = blocks.shape[2]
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
    """Squared distances over the columns that `others` has, into shape (points, others)."""
    blocks, squares = np.zeros((1, others.shape[1], BLOCK)), np.empty(BLOCK)
    for start in range(0, len(points), BLOCK):
        count = min(BLOCK, len(points) - start)
        for row in range(count):
            for column in range(others.shape[1]):
                blocks[0, column, row] = points[start + row, column]
        for other in range(len(others)):
            measure_block(blocks, 0, others, other, squares)
            for row in range(count):
                result[start + row, other] = squares[row]

"""ReliefF (Kononenko 1994), with WEKA's arithmetic. A column scores when it tells a row from its
nearest rows of other classes, the misses, better than from those of its own class, the hits."""

from __future__ import annotations

import numpy as np

from algorithms.compute import pool
from algorithms.compute.kernels import inline_kernel, kernel
from algorithms.compute.random_numbers import spread_sample
from algorithms.contract.steps import Step, Steps
from algorithms.core.record import Floats, Ints
from algorithms.core.table import Column, Table

_MOST_CELLS = 20_000_000
_MOST_DIFFERENCES = 4_000_000_000
_DIFFERENCES_A_PIECE = 20_000_000


def sample_sizes(rows: int, columns: int) -> tuple[int, int]:
    """Among how many rows neighbours are sought, and for how many of those."""
    among = min(rows, _MOST_CELLS // max(columns, 1))
    return among, min(among, _MOST_DIFFERENCES // max(among * columns, 1))


def relief(table: Table, target: Column, neighbours: int) -> Steps[Floats]:
    """2 × inputs: each input's mean difference to the misses, and that to the hits."""
    rows = np.flatnonzero((target.codes >= 0) & (table.weights > 0))
    columns = table.inputs
    among, probed = sample_sizes(len(rows), len(columns))
    if not among or not columns:
        return np.zeros((2, len(columns)))
    rows = rows[spread_sample(len(rows), among)]
    x = np.empty((len(columns), among))
    for place, column in enumerate(columns):
        x[place] = column.values[rows] if column.labelled else _scaled(column.values[rows])
        yield Step()
    labels = np.array([max(len(c.labels), 1) if c.labelled else 0 for c in columns])
    codes, weights = target.codes[rows], table.weights[rows]
    shares = np.bincount(codes, weights, len(target.labels)) / weights.sum()
    probes = spread_sample(among, probed)

    def summed(some: slice) -> Floats:
        return _differences(x, labels, codes, weights, shares, probes[some], neighbours)

    pieces = pool.chunks(probed, 1 + _DIFFERENCES_A_PIECE // x.size)
    return np.asarray(sum((yield from pool.stepping(summed, pieces))) / weights[probes].sum())


def _scaled(values: Floats) -> Floats:
    halves = np.where(np.isfinite(values), values / 2, np.nan)  # whose range cannot overflow
    low, high = np.fmin.reduce(halves), np.fmax.reduce(halves)
    return np.asarray((halves - low) / (high - low if high > low else 1.0))


@inline_kernel
def _difference(a: float, b: float, labels: int) -> float:
    if a == a and b == b:
        return abs(a - b) if labels == 0 else 1.0 * (a != b)
    if labels:
        return 1 - 1 / labels
    known = a if a == a else b
    return max(known, 1 - known) if known == known else 1.0


@kernel
def _differences(
    x: Floats, labels: Ints, codes: Ints, weights: Floats, shares: Floats, probes: Ints, k: int
) -> Floats:
    columns, rows = x.shape
    sums, distances = np.zeros((2, columns)), np.empty(rows)
    nearest = np.empty((len(shares), k), np.int64)
    for row in probes:
        distances[:] = 0.0
        for column in range(columns):
            own, kinds = x[column, row], labels[column]
            for other in range(rows):
                distances[other] += _difference(own, x[column, other], kinds)
        held, farthest = np.zeros(len(shares), np.int64), np.zeros(len(shares), np.int64)
        for other in range(rows):
            code = codes[other]
            if other == row:
                continue
            if held[code] < k:
                nearest[code, held[code]] = other
                held[code] += 1
            elif distances[other] < distances[nearest[code, farthest[code]]]:
                nearest[code, farthest[code]] = other
            else:
                continue
            farthest[code] = 0
            for slot in range(held[code]):
                if distances[nearest[code, slot]] > distances[nearest[code, farthest[code]]]:
                    farthest[code] = slot
        for code in range(len(shares)):
            hit, mass = int(code == codes[row]), 0.0
            for slot in range(held[code]):
                mass += weights[nearest[code, slot]]
            share = 1.0 if hit else shares[code] / max(1 - shares[codes[row]], shares[code])
            for slot in range(held[code]):
                other = nearest[code, slot]
                factor = share * weights[row] * weights[other] / mass
                for column in range(columns):
                    gap = _difference(x[column, row], x[column, other], labels[column])
                    sums[hit, column] += factor * gap
    return sums

"""Pearson's r, cosine similarity and Spearman's ρ, each pair over the rows where both are known.

All three are a dot product divided by two norms. Pearson centres the columns first, and Spearman
centres their ranks; tied values share their mean rank.
"""

from __future__ import annotations

import math
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal, TypeAlias

import numpy as np

from algorithms.compute.moments import known, magnitude, mean_and_deviation
from algorithms.compute.pool import chunks
from algorithms.contract.steps import Step, Steps, stages
from algorithms.core.record import Bools, Floats, Ints
from algorithms.core.table import Column
from algorithms.core.text import N_

Measure: TypeAlias = Literal["pearson", "cosine", "spearman"]

CENTRING, MULTIPLYING = stages({N_("Centring the columns"): 3, N_("Multiplying the columns"): 7})


def similarities(
    down: Sequence[Column], across: Sequence[Column], weights: Floats, measure: Measure
) -> Steps[Floats]:
    """A row for each of `down` and a column for each of `across`; NaN where it is undefined."""
    columns = list(dict.fromkeys((*down, *across)))
    if measure == "spearman":
        whole = yield from _spearman(columns, weights)
    else:
        whole = yield from _products(columns, weights, centre=measure == "pearson")
    return whole[np.ix_([columns.index(c) for c in down], [columns.index(c) for c in across])]


@dataclass(frozen=True, eq=False)
class Working:
    """One pair worked out: `x` and `y` are the values or ranks of `rows`, less their centres."""

    rows: Ints
    x: Floats
    y: Floats
    centres: tuple[float, float]
    dot: float
    norms: tuple[float, float]
    value: float


def worked(x: Floats, y: Floats, weights: Floats, measure: Measure) -> Working:
    rows = np.flatnonzero(np.isfinite(x) & np.isfinite(y) & (weights > 0))
    weights = weights[rows]

    def vector(values: Floats) -> tuple[Floats, float, float]:
        if measure == "spearman":
            values = _ranks(np.unique(values, return_inverse=True)[1], weights)
        centred = measure != "cosine" and len(values) > 0
        centre = mean_and_deviation(values, weights)[0] if centred else 0.0
        unit = magnitude(values)
        return values / unit - centre / unit, centre, unit

    (a, a_centre, a_unit), (b, b_centre, b_unit) = vector(x[rows]), vector(y[rows])
    dot = float((a * b * weights).sum())
    a_norm, b_norm = math.sqrt((a * a * weights).sum()), math.sqrt((b * b * weights).sum())
    value = max(-1.0, min(dot / a_norm / b_norm, 1.0)) if a_norm and b_norm else np.nan
    norms = a_norm * a_unit, b_norm * b_unit
    with np.errstate(over="ignore"):
        a, b = a * a_unit, b * b_unit
    return Working(rows, a, b, (a_centre, b_centre), dot * a_unit * b_unit, norms, value)


def _products(columns: Sequence[Column], weights: Floats, *, centre: bool) -> Steps[Floats]:
    """Sums over each pair's shared rows come from products with a 0/1 matrix of known cells."""
    size, units, shifts = len(columns), [], []
    for column, turn in zip(columns, CENTRING.split(size), strict=True):
        values, shares = known(column, weights)
        units.append(magnitude(values))
        shifts.append(mean_and_deviation(values, shares)[0] if centre and len(values) else 0.0)
        yield turn.step()
    scale, shift = np.array(units)[:, None], np.array(shifts)[:, None]
    dots, counts, sums, squares = np.zeros((4, size, size))
    blocks = chunks(len(weights), max(1024, 400_000 // size))
    for rows, turn in zip(blocks, MULTIPLYING.split(len(blocks)), strict=True):
        x = np.stack([column.values[rows] for column in columns])
        present = np.isfinite(x) & (weights[rows] > 0)
        x = np.where(present, x, shift) / scale - shift / scale
        weighted = x * weights[rows]
        dots += weighted @ x.T
        if present.all():
            counts += weights[rows].sum()
            sums += weighted.sum(axis=1)[:, None]
            squares += (weighted * x).sum(axis=1)[:, None]
        else:
            flags = present.astype(np.float64)
            counts += (flags * weights[rows]) @ flags.T
            sums += weighted @ flags.T
            squares += (weighted * x) @ flags.T
        yield turn.step()
    with np.errstate(all="ignore"):
        spread = squares - sums * sums / counts if centre else squares
        dots = dots - sums * sums.T / counts if centre else dots
        result: Floats = np.clip(dots / np.sqrt(spread) / np.sqrt(spread.T), -1, 1)
    # Where a pair's rows lie far from the column's mean, the subtraction has lost its digits.
    doubtful = (spread < squares * 1e-6) & (squares > 0)
    for a, b in np.argwhere(np.triu(doubtful | doubtful.T)):
        again = worked(columns[a].values, columns[b].values, weights, "pearson")
        result[a, b] = result[b, a] = again.value
        yield MULTIPLYING.step()
    return result


def _spearman(columns: Sequence[Column], weights: Floats) -> Steps[Floats]:
    """Columns are ranked once. Only a pair with different gaps is ranked again, without sorting."""
    orders, masks, ranked = [], [], []
    for column in columns:
        mask: Bools = np.isfinite(column.values) & (weights > 0)
        order, ranks = np.zeros(len(mask), np.int64), np.full(len(mask), np.nan)
        order[mask] = np.unique(column.values[mask], return_inverse=True)[1]
        ranks[mask] = _ranks(order[mask], weights[mask])
        orders.append(order)
        masks.append(mask)
        ranked.append(Column(column.name, ranks))
        yield Step()
    result = yield from _products(ranked, weights, centre=True)
    patterns = [np.packbits(mask).tobytes() for mask in masks]
    for a in range(len(columns)):
        for b in range(a):
            if patterns[a] != patterns[b]:
                both = masks[a] & masks[b]
                x, y = (_ranks(orders[place][both], weights[both]) for place in (a, b))
                result[a, b] = result[b, a] = worked(x, y, weights[both], "pearson").value
                yield Step(a / len(columns))
    return result


def _ranks(order: Ints, weights: Floats) -> Floats:
    """`order` numbers the distinct values in ascending order."""
    sizes = np.bincount(order, weights)
    return np.asarray((np.cumsum(sizes) - (sizes - 1) / 2)[order], dtype=np.float64)

"""Weighted means, deviations and quantiles that stay finite for any finite values."""

from __future__ import annotations

import math

import numpy as np

from algorithms.core.record import Floats
from algorithms.core.table import Column


def known(column: Column, weights: Floats) -> tuple[Floats, Floats]:
    """The finite values that have some weight, with their weights."""
    usable = np.isfinite(column.values) & (weights > 0)
    return (column.values, weights) if usable.all() else (column.values[usable], weights[usable])


def magnitude(values: Floats) -> float:
    """A power of two near the largest value. Dividing by it is exact and keeps squares in range."""
    largest = max(float(values.max(initial=0.0)), -float(values.min(initial=0.0)))
    return math.ldexp(1.0, max(math.frexp(largest)[1] - 1, -1022))


def mean_and_deviation(values: Floats, weights: Floats) -> tuple[float, float]:
    """Of at least one finite value. The deviation divides by the total weight, not by one less."""
    if values.min() == values.max():
        return float(values[0]), 0.0
    unit, total = magnitude(values), weights.sum()
    scaled = values / unit
    mean = float((scaled * weights).sum() / total)
    scaled -= mean
    scaled *= scaled
    scaled *= weights
    return mean * unit, math.sqrt(scaled.sum() / total) * unit


def quantiles(values: Floats, weights: Floats, shares: tuple[float, ...]) -> tuple[float, ...]:
    """Interpolated as in numpy and Excel; with unequal weights, the value that reaches a share."""
    unit = magnitude(values)
    if weights.min() == weights.max():
        found = np.quantile(values / unit, shares)
    else:
        found = np.quantile(values / unit, shares, weights=weights, method="inverted_cdf")
    return tuple(float(value) * unit for value in found)


def label_weights(column: Column, weights: Floats) -> Floats:
    """The weight of each label's rows."""
    totals = np.bincount(column.codes + 1, weights, len(column.labels) + 1)
    return totals[1:].astype(np.float64)

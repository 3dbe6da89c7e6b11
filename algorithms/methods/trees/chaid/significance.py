"""Tests of independence for CHAID. p-values are kept as natural logarithms, which never underflow.

The tails are continued fractions (Abramowitz and Stegun 6.5.31 and 26.5.8), by Lentz's method.
"""

from __future__ import annotations

import math

import numpy as np

from algorithms.compute.kernels import kernel, lean_kernel
from algorithms.core.record import Floats

_TINY = 1e-300
_TERMS_AT_MOST = 100_000


@kernel
def independence(sums: Floats, numeric: bool) -> tuple[float, float, float, float]:
    """Pearson's χ² or the F of an analysis of variance, its two degrees of freedom, and log p.
    A row of `sums` is a group's class weights, or its weight, Σy and Σy²."""
    groups, kinds = sums.shape
    totals = np.zeros(kinds)
    for group in range(groups):
        for kind in range(kinds):
            totals[kind] += sums[group, kind]
    if numeric:
        explained = 0.0
        for group in range(groups):
            explained += sums[group, 1] ** 2 / sums[group, 0]
        between, first, second = (
            explained - totals[1] ** 2 / totals[0],
            groups - 1.0,
            totals[0] - groups,
        )
        if first < 1 or second <= 0 or between <= 1e-12 * totals[2]:
            return 0.0, first, max(second, 0.0), 0.0
        within = max(totals[2] - explained, 1e-13 * totals[2])
        statistic = (between / first) / (within / second)
        return statistic, first, second, log_f_tail(statistic, first, second)
    weight, present, statistic = 0.0, 0, 0.0
    for total in totals:
        weight += total
        present += 1 if total > 0 else 0
    for group in range(groups):
        size = 0.0
        for kind in range(kinds):
            size += sums[group, kind]
        for kind in range(kinds):
            if totals[kind] > 0:
                expected = size * totals[kind] / weight
                statistic += (sums[group, kind] - expected) ** 2 / expected
    freedom = (groups - 1.0) * (present - 1.0)
    return statistic, freedom, 0.0, log_chi2_tail(statistic, freedom)


@kernel
def log_chi2_tail(statistic: float, freedom: float) -> float:
    a, x = freedom / 2, statistic / 2
    if a <= 0 or x <= 1e-12:
        return 0.0
    front = a * math.log(x) - x - math.lgamma(a)
    if x < a + 1:
        term = total = 1 / a
        for step in range(1, _TERMS_AT_MOST):
            term *= x / (a + step)
            total += term
            if term < total * 1e-16:
                break
        return math.log1p(-min(math.exp(front) * total, 1 - 1e-16))
    value = top = x + 1 - a
    bottom = 0.0
    for step in range(1, _TERMS_AT_MOST):
        top, bottom = _lentz(top, bottom, step * (a - step), x + 2 * step + 1 - a)
        value *= top * bottom
        if abs(top * bottom - 1) < 1e-15:
            break
    return front - math.log(value)


@kernel
def log_f_tail(statistic: float, first: float, second: float) -> float:
    a, b, whole = second / 2, first / 2, second + first * statistic
    x, rest = second / whole, first * statistic / whole
    mirrored = x > (a + 1) / (a + b + 2)
    if mirrored:
        a, b, x, rest = b, a, rest, x
    front = a * math.log(x) + b * math.log(rest) - math.log(a)
    front += math.lgamma(a + b) - math.lgamma(a) - math.lgamma(b)
    value, top, bottom = 1.0, 1.0, 0.0
    for step in range(1, _TERMS_AT_MOST):
        half = step // 2
        factor = -(a + half) * (a + b + half) if step % 2 else half * (b - half)
        top, bottom = _lentz(top, bottom, factor * x / ((a + step - 1) * (a + step)), 1.0)
        value *= top * bottom
        if step > 2 and abs(top * bottom - 1) < 1e-15:
            break
    tail = min(front - math.log(value), -1e-16)
    return math.log1p(-math.exp(tail)) if mirrored else tail


@lean_kernel
def _lentz(top: float, bottom: float, numerator: float, denominator: float) -> tuple[float, float]:
    top, bottom = denominator + numerator / top, denominator + numerator * bottom
    return top if abs(top) > _TINY else _TINY, 1 / (bottom if abs(bottom) > _TINY else _TINY)

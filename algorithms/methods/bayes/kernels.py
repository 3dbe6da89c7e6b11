"""The product of the factors, kept in range however many there are."""

from __future__ import annotations

import math

import numpy as np

from algorithms.compute.kernels import checked_kernel, inline_kernel
from algorithms.core.record import Floats, Ints


@inline_kernel
def _below(z: float) -> float:
    """Far above the mean, two of these differ only in their last bit. So that bit comes from a
    subtraction, which rounds alike on every system, as the C library's erfc near 2 does not."""
    tail = math.erfc(abs(z) / math.sqrt(2)) / 2
    return 1 - tail if z > 0 else tail


@inline_kernel
def _factor(table: Floats, start: int, precision: float, value: float, code: int) -> float:
    if precision == 0:
        return float(table[start + int(value), code])
    gap, deviation = np.rint(value / precision) - table[start, code], table[start + 1, code]
    upper, lower = _below((gap + 0.5) / deviation), _below((gap - 0.5) / deviation)
    # A column's precision is common to all classes, so bounding an extreme one changes no odds.
    return max((upper - lower) / min(max(precision, 1e-100), 1e30), 1e-75)


@checked_kernel
def posteriors(prior: Floats, table: Floats, starts: Ints, precisions: Floats, x: Floats) -> Floats:
    result = np.empty((len(x), len(prior)))
    for row in range(len(x)):
        products = result[row]
        for code in range(len(prior)):
            products[code] = prior[code]
        for place in range(x.shape[1]):
            if not math.isfinite(x[row, place]):
                continue
            largest = 0.0
            for code in range(len(prior)):
                products[code] *= _factor(
                    table, starts[place], precisions[place], x[row, place], code
                )
                largest = max(largest, products[code])
            if not 1e-75 <= largest <= 1e150:
                for code in range(len(prior)):
                    products[code] *= 1e75 if largest < 1 else 1e-150
        total = 0.0
        for code in range(len(prior)):
            total += products[code]
        for code in range(len(prior)):
            products[code] /= total
    return result


@checked_kernel
def row_factors(table: Floats, starts: Ints, precisions: Floats, x: Floats) -> Floats:
    result = np.empty((len(x), table.shape[1]))
    for place, value in enumerate(x):
        for code in range(table.shape[1]):
            known = math.isfinite(value)
            result[place, code] = (
                _factor(table, starts[place], precisions[place], value, code) if known else np.nan
            )
    return result

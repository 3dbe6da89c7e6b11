"""Least squares by the sweep operator (Goodnight 1979), and M5's backward choice of inputs."""

from __future__ import annotations

import numpy as np

from algorithms.compute.kernels import inner_kernel, kernel
from algorithms.core.record import Bools, Floats

M5_RIDGE = 1e-8
COLLINEAR = 1.5
"""A standardised coefficient above this can only come from inputs that cancel each other."""

_TIED = 1e-4


@kernel
def sweep(sums: Floats, pivot: int) -> None:
    """Bring one input into the regression. `sums` holds cross-products, with the target last.

    Afterwards the swept block holds minus its inverse, the last row the coefficients, and the
    last cell the sum of squared errors.
    """
    line, divisor = sums[pivot].copy(), sums[pivot, pivot]
    for row in range(len(sums)):
        share = line[row] / divisor
        for column in range(len(sums)):
            sums[row, column] -= share * line[column]
    for other in range(len(sums)):
        sums[pivot, other] = sums[other, pivot] = line[other] / divisor
    sums[pivot, pivot] = -1 / divisor


@kernel
def m5_regression(x: Floats, y: Floats, weights: Floats, ridge: float) -> tuple[Floats, Floats]:
    """Regress `y` on the columns of `x` (rows × inputs, no gaps) that earn their place.

    Gives the coefficients in the units of `x`, intercept first and 0 for an input left out, and a
    line for each removal tried: the column, its strength, the squared errors before and after,
    and 1 if it stayed out. Other kernels may call this.
    """
    rows, width = x.shape
    z, means, deviations = _standardised(x, y, weights)
    coefficients, trials, tried = np.zeros(width + 1), np.zeros((width, 5)), 0
    coefficients[0] = means[width]
    if not deviations[width]:
        return coefficients, trials[:0]
    products = _cross_products(z)
    chosen, count = np.zeros(width, np.bool_), 1
    for column in range(width):
        chosen[column] = deviations[column] > 0
        count += chosen[column]

    sums = _solved(products, chosen, ridge)
    squares = _squared_errors(z, sums, chosen, ridge)
    full_count, full_squares = 0, 0.0  # set once no collinear input is left
    while count > 1:
        column = _extreme(sums[width], chosen, 1.0)
        if full_count or abs(sums[width, column]) <= COLLINEAR:
            column = _extreme(sums[width], chosen, -1.0)
            if not full_count:
                full_count, full_squares = count, squares
        chosen[column] = False
        fewer = _without(column, sums, products, chosen, ridge)
        more = _squared_errors(z, fewer, chosen, ridge)
        trials[tried, 0], trials[tried, 1] = column, abs(sums[width, column])
        trials[tried, 2] = squares * deviations[width] ** 2
        trials[tried, 3] = more * deviations[width] ** 2
        tried += 1
        # The score is (N − k₀) Q / Q₀ + 2k, and one coefficient fewer saves 2.
        if full_count and not (rows - full_count) * (more - squares) / full_squares < 2:
            chosen[column] = True
            break
        trials[tried - 1, 4] = 1.0
        sums, squares, count = fewer, more, count - 1

    for column in range(width):
        if chosen[column]:
            coefficients[column + 1] = sums[width, column] * deviations[width] / deviations[column]
            coefficients[0] -= coefficients[column + 1] * means[column]
    return coefficients, trials[:tried]


@inner_kernel
def _standardised(x: Floats, y: Floats, weights: Floats) -> tuple[Floats, Floats, Floats]:
    """A line for each input and then the target, each row times the root of its weight. Weights
    are scaled to average 1, deviations divide by N − 1, and a constant's deviation is 0."""
    rows, width = x.shape
    z, means, deviations = np.empty((width + 1, rows)), np.zeros(width + 1), np.zeros(width + 1)
    roots, mass = np.empty(rows), 0.0
    for row in range(rows):
        mass += weights[row]
        z[width, row] = y[row]
        for column in range(width):
            z[column, row] = x[row, column]
    for row in range(rows):
        roots[row] = np.sqrt(weights[row] * rows / mass)
    for column in range(width + 1):
        first, offset, total = z[column, 0], 0.0, 0.0
        for row in range(rows):
            offset += (z[column, row] - first) * weights[row]
        means[column] = first + offset / mass
        for row in range(rows):
            z[column, row] = (z[column, row] - means[column]) * roots[row]
            total += z[column, row] ** 2
        if total > 0:
            deviations[column] = np.sqrt(total / (rows - 1))
            for row in range(rows):
                z[column, row] /= deviations[column]
    return z, means, deviations


@inner_kernel
def _cross_products(z: Floats) -> Floats:
    products = np.empty((len(z), len(z)))
    for first in range(len(z)):
        for second in range(first + 1):
            total = 0.0
            for row in range(z.shape[1]):
                total += z[first, row] * z[second, row]
            products[first, second] = products[second, first] = total
    return products


@inner_kernel
def _solved(products: Floats, chosen: Bools, ridge: float) -> Floats:
    sums = products.copy()
    for column in range(len(chosen)):
        if chosen[column]:
            # On very many rows a small ridge would vanish in the rounding of the diagonal.
            floor = max(ridge, 1e-13 * products[column, column])
            sums[column, column] = max(sums[column, column], 0.0) + floor
            sweep(sums, column)
    return sums


@inner_kernel
def _without(column: int, sums: Floats, products: Floats, chosen: Bools, ridge: float) -> Floats:
    """Sweeping again takes an input out, but loses digits if the others nearly determine it."""
    if -sums[column, column] * products[column, column] > 1e4:
        return _solved(products, chosen, ridge)
    fewer = sums.copy()
    sweep(fewer, column)
    return fewer


@inner_kernel
def _squared_errors(z: Floats, sums: Floats, chosen: Bools, ridge: float) -> float:
    width, rows = len(chosen), z.shape[1]
    squares = sums[width, width]
    for column in range(width):
        if chosen[column]:
            squares -= ridge * sums[width, column] ** 2
    if squares > 1e-4 * rows:
        return float(squares)
    # A nearly exact fit leaves only rounding in `sums`, so its errors are measured on the rows.
    squares = 0.0
    for row in range(rows):
        error = z[width, row]
        for column in range(width):
            if chosen[column]:
                error -= sums[width, column] * z[column, row]
        squares += error * error
    return float(squares)


@inner_kernel
def _extreme(slopes: Floats, chosen: Bools, sign: float) -> int:
    """The strongest chosen input if `sign` is 1, the weakest if −1; the first of those that tie."""
    best = -1
    for column in range(len(chosen)):
        if chosen[column] and (
            best < 0 or sign * (abs(slopes[column]) - abs(slopes[best])) > _TIED * abs(slopes[best])
        ):
            best = column
    return best

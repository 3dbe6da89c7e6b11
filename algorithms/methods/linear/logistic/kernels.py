"""The likelihood of some rows, with its slope and the makings of its curvature."""

from __future__ import annotations

import numpy as np

from algorithms.compute.kernels import kernel
from algorithms.compute.linear.design_matrix import add_dense_row, dense_net_input
from algorithms.compute.machine.exponential import exponential
from algorithms.core.record import Floats, Ints


@kernel
def add_slope(
    weights: Floats,
    dense: Floats,
    sparse: tuple[Ints, Ints, Floats],
    codes: Ints,
    row_weights: Floats,
    slope: Floats,
    chances: Floats,
) -> float:
    """The rows' negative log-likelihood. Its slope is added to `slope`, which is packed like
    `weights`, and `chances` (rows × classes) gets the probabilities. The last class scores 0."""
    starts, places, values = sparse
    units, loss = len(weights), 0.0
    for row in range(len(dense)):
        highest = chances[row, units] = 0.0
        for unit in range(units):
            net = dense_net_input(weights, unit, dense, row)
            for cell in range(starts[row], starts[row + 1]):
                net += weights[unit, places[cell]] * values[cell]
            chances[row, unit], highest = net, max(highest, net)
        for unit in range(units + 1):
            chances[row, unit] -= highest
        loss -= chances[row, codes[row]] * row_weights[row]
    powers = chances.reshape(-1)
    for cell in range(len(dense) * (units + 1)):
        powers[cell] = exponential(powers[cell])
    for row in range(len(dense)):
        total = 0.0
        for unit in range(units + 1):
            total += chances[row, unit]
        loss += np.log(total) * row_weights[row]
        share = 1 / total
        for unit in range(units + 1):
            chances[row, unit] *= share
    for row in range(len(dense)):
        for unit in range(units):
            gap = (chances[row, unit] - (codes[row] == unit)) * row_weights[row]
            add_dense_row(slope, unit, gap, dense, row)
            for cell in range(starts[row], starts[row + 1]):
                slope[unit, places[cell]] += gap * values[cell]
    return loss


@kernel
def scale_by_curvature(
    dense: Floats,
    sparse: tuple[Ints, Ints, Floats],
    chances: Floats,
    row_weights: Floats,
    scaled: Floats,
    by_column: Floats,
) -> None:
    """For each pair of classes j ≤ k, write pⱼ (δⱼₖ − pₖ) × (1, row) into `scaled`, which is rows ×
    (pairs × (1 + inputs)). Each sparse column adds up those lines of its rows in `by_column`."""
    starts, places, values = sparse
    size = dense.shape[1] + 1
    for row in range(len(dense)):
        line, inputs, start = scaled[row], dense[row], 0
        for first in range(chances.shape[1] - 1):
            for second in range(first, chances.shape[1] - 1):
                factor = chances[row, first] * ((first == second) - chances[row, second])
                factor *= row_weights[row]
                line[start] = factor
                for column in range(size - 1):
                    line[np.uint64(start + 1 + column)] = factor * inputs[column]
                start += size
        for cell in range(starts[row], starts[row + 1]):
            sums, value = by_column[places[cell] - size], values[cell]
            for place in range(len(line)):
                sums[place] += value * line[place]

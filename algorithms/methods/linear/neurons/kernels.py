"""One pass of a learning rule over some rows. Weights are packed, a neuron in each row."""

from __future__ import annotations

import numpy as np

from algorithms.compute.kernels import kernel
from algorithms.compute.linear.design_matrix import add_dense_row, dense_net_input
from algorithms.compute.machine.prefetch import prefetch_row
from algorithms.core.record import Floats, Ints

LARGEST_ERROR = 1e100  # its square is still a number
_AHEAD = 12
_LEAST_TRACE, _MOST_TRACE = 1e-20, 1e-12  # times the rate; what is smaller still is no trace


def as_by_hand(values: Floats, rate: float) -> Floats:
    """Steps that cancel on paper, as 0.2 + 0.4 − 0.6 does, leave a trace in binary. It counts as
    0, here and in `sweep`, so that a row on the perceptron's line gets the textbook's answer."""
    sizes = np.abs(values)
    return np.where((_LEAST_TRACE * rate < sizes) & (sizes < _MOST_TRACE * rate), 0.0, values)


@kernel
def sweep(
    weights: Floats,
    dense: Floats,
    sparse: tuple[Ints, Ints, Floats],
    targets: tuple[Ints, Floats, Ints],
    rows: Ints,
    rate: float,
    stepped: bool,
) -> tuple[float, int]:
    """Update `weights` after each of `rows`. Gives the cost, and the rows done before an overflow.
    `targets` are the classes and weights of those rows, and the class of each neuron."""
    starts, places, values = sparse
    codes, row_weights, positives = targets
    cost, nets, last = 0.0, np.empty(len(weights)), len(rows) - 1
    lowest, highest = -_MOST_TRACE * rate, -_LEAST_TRACE * rate
    for neuron in range(len(weights)):
        nets[neuron] = dense_net_input(weights, neuron, dense, rows[0])
    for turn in range(len(rows)):
        row, following = rows[turn], rows[min(turn + 1, last)]
        prefetch_row(dense, rows[min(turn + _AHEAD, last)])
        first = stop = 0
        if len(places):
            first, stop, soon = starts[row], starts[row + 1], rows[min(turn + _AHEAD // 2, last)]
            prefetch_row(starts, rows[min(turn + _AHEAD, last)])
            prefetch_row(places, starts[soon])
            prefetch_row(values, starts[soon])
        for neuron in range(len(weights)):
            aimed, net = codes[turn] == positives[neuron], nets[neuron]
            for cell in range(first, stop):
                net += weights[neuron, places[cell]] * values[cell]
            fires = (net >= 0) | ((net > lowest) & (net < highest))
            if not stepped or aimed != fires:
                error = 4.0 * aimed - 2 if stepped else 2.0 * aimed - 1 - net
                if not abs(error) < LARGEST_ERROR:
                    return cost, turn
                change = rate * error * row_weights[turn]
                add_dense_row(weights, neuron, change, dense, row)
                for cell in range(first, stop):
                    weights[neuron, places[cell]] += change * values[cell]
                cost += 1.0 if stepped else 0.5 * error * error * row_weights[turn]
            # A row ahead, so that this sum overlaps the work on the other neurons.
            nets[neuron] = dense_net_input(weights, neuron, dense, following)
    return cost, len(rows)


@kernel
def downhill(
    weights: Floats,
    dense: Floats,
    sparse: tuple[Ints, Ints, Floats],
    targets: tuple[Ints, Floats, Ints],
    aim: float,
) -> tuple[Floats, float]:
    """Σ error × input for each weight, and half the squared errors, for targets of ± `aim`."""
    starts, places, values = sparse
    codes, row_weights, positives = targets
    slopes, cost = np.zeros(weights.shape), 0.0
    for row in range(len(dense)):
        for neuron in range(len(weights)):
            error = aim * (2.0 * (codes[row] == positives[neuron]) - 1)
            error -= dense_net_input(weights, neuron, dense, row)
            for cell in range(starts[row], starts[row + 1]):
                error -= weights[neuron, places[cell]] * values[cell]
            add_dense_row(slopes, neuron, error * row_weights[row], dense, row)
            for cell in range(starts[row], starts[row + 1]):
                slopes[neuron, places[cell]] += error * row_weights[row] * values[cell]
            cost += 0.5 * error * error * row_weights[row]
    return slopes, cost

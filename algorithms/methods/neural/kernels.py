"""The forward and backward pass of one row after another.

All weights lie in one line, unit after unit, each with its bias first and padded with zeros to a
multiple of four. A second line holds their last moves. `signals` has the units' outputs, their δ
and a line to work in; there each layer is laid out like a unit's weights, behind a constant 1.
A line of `plan` describes one layer: its units, the padded length of a unit's weights, and where
its weights, its inputs and its outputs start.
"""

from __future__ import annotations

import numpy as np

from algorithms.compute.kernels import kernel, lean_kernel
from algorithms.compute.machine.exponential import exponential
from algorithms.compute.machine.simd import add_multiple, move_with_momentum, plus_products
from algorithms.core.record import Floats, Ints

_SATURATED = 45.0


@lean_kernel
def _forward(plan: Ints, weights: Floats, signals: Floats, x: Floats, row: int, bare: bool) -> None:
    """The output layer gives its `bare` sum for a numeric target."""
    totals = signals[2]
    for column in range(x.shape[1]):
        signals[0, np.uint64(column + 1)] = x[row, column]
    for layer in range(len(plan)):
        units, length, start = plan[layer, 0], plan[layer, 1], plan[layer, 2]
        inputs, outputs = plan[layer, 3], plan[layer, 4]
        for unit in range(units):
            sums, own = (0.0, 0.0, 0.0, 0.0), start + unit * length
            for four in range(length >> 2):
                sums = plus_products(
                    sums, weights, 0, own + 4 * four, signals, 0, inputs + 4 * four
                )
            totals[unit] = (sums[0] + sums[1]) + (sums[2] + sums[3])
        for unit in range(0 if bare and layer == len(plan) - 1 else (units + 3) & ~3):
            total = totals[unit]
            totals[unit] = 1 / (1 + exponential(-total)) if total >= -_SATURATED else 0.0
        for unit in range(units):
            signals[0, np.uint64(outputs + unit)] = totals[unit]


@kernel
def learn(
    plan: Ints,
    weights: Floats,
    signals: Floats,
    rows: tuple[Floats, Floats, Floats],
    rate: float,
    momentum: float,
    bare: bool,
) -> float:
    """Update `weights` after each of `rows`: their inputs, targets and weights.
    Gives half the squared errors, added up as they were met."""
    x, targets, row_weights = rows
    last, loss = len(plan) - 1, 0.0
    for row in range(len(x)):
        _forward(plan, weights, signals, x, row, bare)
        for unit in range(plan[last, 0]):
            place = np.uint64(plan[last, 4] + unit)
            output = signals[0, place]
            error = (targets[row] if bare else 1.0 * (targets[row] == unit)) - output
            signals[1, place] = error if bare else error * (output * (1 - output))
            loss += 0.5 * error * error * row_weights[row]

        for layer in range(last, -1, -1):
            units, length, start = plan[layer, 0], plan[layer, 1], plan[layer, 2]
            inputs, outputs = plan[layer, 3], plan[layer, 4]
            behind = length if layer else 0  # the inputs themselves have no δ
            for cell in range(behind):
                signals[1, np.uint64(inputs + cell)] = 0.0
            for unit in range(units):
                delta, own = signals[1, np.uint64(outputs + unit)], start + unit * length
                step = rate * row_weights[row] * delta
                for four in range(behind >> 2):
                    add_multiple(delta, signals, 1, inputs + 4 * four, weights, 0, own + 4 * four)
                for four in range(length >> 2):
                    at, source = own + 4 * four, inputs + 4 * four
                    move_with_momentum(step, weights, 0, at, signals, 0, source, momentum)
            for cell in range(behind):
                value = signals[0, np.uint64(inputs + cell)]
                signals[1, np.uint64(inputs + cell)] *= value * (1 - value)
    return loss


@kernel
def answer(plan: Ints, weights: Floats, signals: Floats, x: Floats, bare: bool) -> Floats:
    """The output layer, as rows × units."""
    outputs = np.empty((len(x), plan[-1, 0]))
    for row in range(len(x)):
        _forward(plan, weights, signals, x, row, bare)
        for unit in range(plan[-1, 0]):
            outputs[row, unit] = signals[0, plan[-1, 4] + unit]
    return outputs

"""The compiled loops of the support vector machine: sums of similarities, and pair updates."""

from __future__ import annotations

import numpy as np

from algorithms.compute.kernels import kernel, lean_kernel
from algorithms.compute.machine.exponential import exponential
from algorithms.core.record import Floats, Ints

BLOCK = 64
"""Rows are held as `blocks[block, column, row]`, so that many are compared at once."""


@kernel
def add_similarities(
    blocks: Floats,
    vectors: Floats,
    shares: tuple[Ints, Ints, Floats],
    degree: int,
    gamma: float,
    sums: Floats,
) -> None:
    """Add coefficient × K(vector, row) to `sums[block, machine, row]`. K is the RBF kernel if
    `gamma` is above 0, else the dot product to the power `degree`. Vector v has the coefficients
    `shares[2][starts[v] : starts[v + 1]]`, in the machines `shares[1]` at the same places."""
    starts, machines, coefficients = shares
    width = blocks.shape[1]
    line, lengths, powers = np.empty(BLOCK), np.empty(BLOCK), np.empty(BLOCK)
    # Zeros are passed over, which makes indicators and word counts nearly free.
    columns, counts = (
        np.zeros((len(vectors), width + 3), np.uint32),
        np.zeros(len(vectors), np.int64),
    )
    factors, own = np.zeros((len(vectors), width + 3)), np.zeros(len(vectors))
    for vector in range(len(vectors)):
        for column in range(width):
            value = vectors[vector, column]
            if value != 0:
                columns[vector, counts[vector]], factors[vector, counts[vector]] = column, value
                counts[vector] += 1
                own[vector] += value * value
    for block in range(len(blocks)):
        for row in range(BLOCK):
            lengths[row] = 0.0
        for column in range(width if gamma else 0):
            for row in range(BLOCK):
                lengths[row] += blocks[block, column, row] ** 2
        for vector in range(len(vectors)):
            for row in range(BLOCK):
                line[row] = 0.0
            for k in range(0, counts[vector], 4):
                a, b = columns[vector, k], columns[vector, k + 1]
                c, d = columns[vector, k + 2], columns[vector, k + 3]
                p, q = factors[vector, k], factors[vector, k + 1]
                r, s = factors[vector, k + 2], factors[vector, k + 3]
                for row in range(BLOCK):
                    first = p * blocks[block, a, row] + q * blocks[block, b, row]
                    line[row] += first + (r * blocks[block, c, row] + s * blocks[block, d, row])
            if gamma:
                length = own[vector]
                for row in range(BLOCK):
                    line[row] = exponential(gamma * (2 * line[row] - lengths[row] - length))
            elif degree > 1:
                for row in range(BLOCK):
                    powers[row] = line[row]
                for _ in range(degree - 1):
                    for row in range(BLOCK):
                        line[row] *= powers[row]
            for share in range(starts[vector], starts[vector + 1]):
                machine, coefficient = np.uint64(machines[share]), coefficients[share]
                for row in range(BLOCK):
                    sums[block, machine, row] += coefficient * line[row]


@kernel
def update_pairs(
    gram: Floats,
    state: Floats,
    epsilon: float,
    tolerance: float,
    at_most: int,
    last: Floats,
) -> int:
    """Sequential minimal optimisation, with the second-order choice of Fan, Chen and Lin (2005).

    `state` has four lines: each row's coefficient, its error, and the coefficient's low and high
    bound. Gives the number of updates made. `last` gets the two rows of the last one, their
    errors, their coefficients before it, and the amount moved.
    """
    coefficients, errors, low, high = state[0], state[1], state[2], state[3]
    count = len(gram)
    rising, falling, diagonal, gains = (
        np.empty(count),
        np.empty(count),
        np.empty(count),
        np.empty(count),
    )
    for row in range(count):
        diagonal[row] = gram[row, row]
        rising[row], falling[row] = _offsets(coefficients[row], low[row], high[row], epsilon)
    for done in range(at_most):
        up, highest = 0, -np.inf
        for row in range(count):
            if errors[row] + rising[row] > highest:
                up, highest = row, errors[row] + rising[row]
        breaking = 0
        for row in range(count):
            gap = highest - (errors[row] + falling[row])
            curve = diagonal[up] + diagonal[row] - 2 * gram[up, row]
            gains[row] = gap * gap / (curve if curve > 1e-12 else 1e-12) if gap > 0 else 0.0
            breaking += gap > tolerance
        if not breaking:
            return done
        down, best = 0, -1.0
        for row in range(count):
            if gains[row] > best:
                down, best = row, gains[row]

        lowest, raised, lowered = errors[down] + falling[down], coefficients[up], coefficients[down]
        # The loss has a corner where a coefficient is 0, so no move crosses it.
        ceiling, floor = 0.0 if raised < 0 else high[up], 0.0 if lowered > 0 else low[down]
        amount = (highest - lowest) / max(diagonal[up] + diagonal[down] - 2 * gram[up, down], 1e-12)
        amount = min(amount, ceiling - raised, lowered - floor)
        coefficients[up] = ceiling if amount == ceiling - raised else raised + amount
        coefficients[down] = floor if amount == lowered - floor else lowered - amount
        for row in (up, down):
            rising[row], falling[row] = _offsets(coefficients[row], low[row], high[row], epsilon)
        for row in range(count):
            errors[row] -= amount * (gram[up, row] - gram[down, row])
        last[0], last[1], last[2], last[3] = up, down, highest, lowest
        last[4], last[5], last[6] = raised, lowered, amount
    return at_most


@kernel
def slopes(state: Floats, epsilon: float) -> Floats:
    """Two lines: what raising each coefficient gains, and what lowering it loses. They are −∞ and
    ∞ at its bounds. At the optimum, no gain exceeds any loss."""
    both = np.empty((2, state.shape[1]))
    for row in range(state.shape[1]):
        rising, falling = _offsets(state[0, row], state[2, row], state[3, row], epsilon)
        both[0, row], both[1, row] = state[1, row] + rising, state[1, row] + falling
    return both


@lean_kernel
def _offsets(coefficient: float, low: float, high: float, epsilon: float) -> tuple[float, float]:
    rising = -np.inf if coefficient >= high else epsilon if coefficient < 0 else -epsilon
    falling = np.inf if coefficient <= low else -epsilon if coefficient > 0 else epsilon
    return rising, falling

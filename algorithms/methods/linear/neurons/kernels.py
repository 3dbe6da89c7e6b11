"""The three learning rules, one epoch at a time. Weights hold a neuron in each row, bias first."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal, TypeAlias

import numpy as np

from algorithms.compute import pool
from algorithms.compute.kernels import inline_kernel, kernel
from algorithms.compute.random_numbers import spread_sample
from algorithms.compute.simd import add_multiple
from algorithms.contract.steps import Step, Steps, within
from algorithms.core.record import Floats, Ints
from algorithms.methods.linear.terms import net_input, net_inputs

Rule: TypeAlias = Literal["perceptron", "batch", "stochastic"]

_LARGEST_ERROR = 1e100  # its square is still a number
_WORK_AT_ONCE = 1_000_000


@dataclass(frozen=True, eq=False)
class Epoch:
    """`cost` is NaN if the weights `overflowed` before anything could be measured."""

    before: Floats
    after: Floats
    rate: float
    order: Ints | None
    cost: float
    overflowed: bool


@dataclass(frozen=True, eq=False)
class Practice:
    """Rows to learn from. A neuron aims at +1 for its class in `positives`, else at -1."""

    rule: Rule
    x: Floats
    codes: Ints
    row_weights: Floats
    positives: Ints

    def epoch(self, before: Floats, rate: float, order: Ints | None) -> Steps[Epoch]:
        """Without an `order`, the rows come as they stand."""
        if self.rule == "batch":
            slopes, cost = yield from self.downhill(before, 1.0)
            with np.errstate(all="ignore"):
                after = before + rate * slopes
            if cost < _LARGEST_ERROR**2 and np.isfinite(after).all():
                return Epoch(before, after, rate, order, cost, False)
            return Epoch(before, before, rate, order, np.nan, True)

        after, cost, seen, overflowed = before.copy(), 0.0, 0, False
        for rows in self._pieces(before):
            part, count = self.sweep(after, rate, rows if order is None else order[rows])
            cost, seen = cost + part, seen + count
            if overflowed := seen < rows.stop:
                break
            yield Step(rows.stop / len(self.x))
        if self.rule == "stochastic":
            total = self.row_weights[
                order[:seen] if overflowed and order is not None else slice(seen)
            ]
            cost = cost / float(total.sum()) if seen else np.nan
        return Epoch(before, after, rate, order, cost, overflowed)

    def sweep(self, weights: Floats, rate: float, rows: Ints | slice) -> tuple[float, int]:
        """Update `weights` in place, row by row. Gives the cost and the rows it got through."""
        # Gathering shuffled rows first is several times faster than waiting for each in turn.
        x = self.x[rows] if isinstance(rows, slice) else self.x.take(rows, axis=0)
        data = x, self.codes[rows], self.row_weights[rows], self.positives
        return _sweep(weights, *data, rate, self.rule == "perceptron")

    def downhill(self, weights: Floats, aim: float) -> Steps[tuple[Floats, float]]:
        """Σ error × input for each weight, and half the summed squared error."""
        weights = np.ascontiguousarray(weights, np.float64)

        def part(rows: slice) -> tuple[Floats, float]:
            data = self.x[rows], self.codes[rows], self.row_weights[rows], self.positives
            return _downhill(weights, *data, aim)

        slopes, cost, pieces = np.zeros_like(weights), 0.0, self._pieces(weights)
        for wave in pool.chunks(len(pieces), 32):
            for more_slopes, more_cost in pool.each(part, pieces[wave]):
                with np.errstate(all="ignore"):
                    slopes += more_slopes
                cost += more_cost
            yield Step(wave.stop / len(pieces))
        return slopes, cost

    def rate_limit(self) -> Steps[float]:
        """The rate below which Adaline cannot diverge: 2 over the steepest curvature of the cost,
        that of the whole table or of the worst row. It is 0 if the inputs overflow."""
        if self.rule == "perceptron":
            return np.inf
        if self.rule == "stochastic":
            with np.errstate(all="ignore"):
                lengths = 1 + np.einsum("ij,ij->i", self.x, self.x)
                return float(2 / (lengths * self.row_weights).max())
        direction = np.random.default_rng(0).normal(size=(1, self.x.shape[1] + 1))
        for _round in range(15):  # power iteration
            direction /= np.hypot.reduce(direction[0])
            direction, _ = yield from within(self.downhill(direction, 0.0), 0.0, 0.0)
            if not (np.isfinite(direction).all() and direction.any()):
                return 0.0
        return float(2 / np.hypot.reduce(direction[0]))

    def soars(self, costs: Sequence[float]) -> bool:
        """Whether the learning curve looks like that of a rate that is too high."""
        if self.rule == "batch":  # at a rate that converges, the cost falls in every epoch
            return len(costs) > 1 and costs[-1] > costs[-2] * (1 + 1e-9) + 1e-12 * costs[0]
        # Weights of zero cost ½ a neuron, so this is far worse than not learning at all.
        return self.rule == "stochastic" and costs[-1] > 5 * len(self.positives)

    def sharpness(self, weights: Floats) -> float:
        """The factor that brings typical net inputs to about 2, for shading and ranking."""
        net = net_inputs(weights, self.x[spread_sample(len(self.x), 1000)])
        return 2 / max(float(np.abs(net / net.size).sum()), 1e-300)

    def _pieces(self, weights: Floats) -> list[slice]:
        return pool.chunks(len(self.x), 1 + _WORK_AT_ONCE // (weights.size + 40))


@inline_kernel
def _add(weights: Floats, neuron: int, amount: float, x: Floats, row: int) -> None:
    weights[neuron, 0] += amount
    width = x.shape[1]
    for four in range(width >> 2):
        add_multiple(amount, weights, neuron, 4 * four + 1, x, row, 4 * four)
    for column in range(width & ~3, width):
        weights[neuron, column + 1] += amount * x[row, column]


@kernel
def _sweep(
    weights: Floats,
    x: Floats,
    codes: Ints,
    row_weights: Floats,
    positives: Ints,
    rate: float,
    stepped: bool,
) -> tuple[float, int]:
    cost, nets = 0.0, np.empty(len(weights))
    for neuron in range(len(weights) if len(x) else 0):
        nets[neuron] = net_input(weights, neuron, x, 0)
    for row in range(len(x)):
        following = min(row + 1, len(x) - 1)
        for neuron in range(len(weights)):
            aimed, net = codes[row] == positives[neuron], nets[neuron]
            if not stepped or aimed != (net >= 0):
                error = 4.0 * aimed - 2 if stepped else 2.0 * aimed - 1 - net
                if not abs(error) < _LARGEST_ERROR:
                    return cost, row
                _add(weights, neuron, rate * error * row_weights[row], x, row)
                cost += 1.0 if stepped else 0.5 * error * error * row_weights[row]
            # A row ahead, so that this sum overlaps the work on the other neurons.
            nets[neuron] = net_input(weights, neuron, x, following)
    return cost, len(x)


@kernel
def _downhill(
    weights: Floats, x: Floats, codes: Ints, row_weights: Floats, positives: Ints, aim: float
) -> tuple[Floats, float]:
    slopes, cost = np.zeros(weights.shape), 0.0
    for row in range(len(x)):
        for neuron in range(len(weights)):
            target = aim * (2.0 * (codes[row] == positives[neuron]) - 1)
            error = target - net_input(weights, neuron, x, row)
            _add(slopes, neuron, error * row_weights[row], x, row)
            cost += 0.5 * error * error * row_weights[row]
    return slopes, cost

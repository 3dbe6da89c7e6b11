"""The three learning rules, one epoch at a time. Weights hold a neuron in each row, bias first."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal, TypeAlias

import numpy as np

from algorithms.compute import pool
from algorithms.compute.linear.design_matrix import DesignMatrix
from algorithms.contract.steps import Step, Steps, aside
from algorithms.core.record import Floats, Ints
from algorithms.methods.linear.neurons import kernels

Rule: TypeAlias = Literal["perceptron", "batch", "stochastic"]

_WORK_AT_ONCE = 4_000_000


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
class Training:
    """Rows to learn from. A neuron aims at +1 for its class in `positives`, else at -1."""

    rule: Rule
    x: DesignMatrix
    codes: Ints
    row_weights: Floats
    positives: Ints

    def epoch(self, before: Floats, rate: float, order: Ints | None) -> Steps[Epoch]:
        """Without an `order`, the rows come as they stand."""
        if self.rule == "batch":
            slopes, cost = yield from self.downhill(before, 1.0)
            with np.errstate(all="ignore"):
                after = before + rate * slopes
            if cost < kernels.LARGEST_ERROR**2 and np.isfinite(after).all():
                return Epoch(before, after, rate, order, cost, False)
            return Epoch(before, before, rate, order, np.nan, True)

        after, cost, seen, overflowed = before.copy(), 0.0, 0, False
        for rows in self._pieces(before):
            chosen = np.arange(rows.start, rows.stop) if order is None else order[rows]
            part, count = self.sweep(after, rate, chosen)
            cost, seen = cost + part, seen + count
            if overflowed := seen < rows.stop:
                break
            yield Step(rows.stop / self.x.rows)
        if self.rule == "stochastic":
            total = self.row_weights[
                order[:seen] if overflowed and order is not None else slice(seen)
            ]
            cost = cost / float(total.sum()) if seen else np.nan
        return Epoch(before, after, rate, order, cost, overflowed)

    def sweep(self, weights: Floats, rate: float, rows: Ints) -> tuple[float, int]:
        """Update `weights` in place, row by row. Gives the cost and the rows it got through."""
        x, packed = self.x, self.x.packed(weights)
        targets = self.codes.take(rows), self.row_weights.take(rows), self.positives
        inputs = x.dense, (x.starts, x.places, x.values)
        done = kernels.sweep(packed, *inputs, targets, rows, rate, self.rule == "perceptron")
        weights[:] = x.unpacked(packed)
        return done

    def downhill(self, weights: Floats, aim: float) -> Steps[tuple[Floats, float]]:
        """Σ error × input for each weight, and half the summed squared error."""
        x, packed = self.x, self.x.packed(weights)

        def part(rows: slice) -> tuple[Floats, float]:
            sparse = x.starts[rows.start : rows.stop + 1], x.places, x.values
            targets = self.codes[rows], self.row_weights[rows], self.positives
            return kernels.downhill(packed, x.dense[rows], sparse, targets, aim)

        slopes, cost, pieces = np.zeros_like(weights), 0.0, self._pieces(weights)
        for wave in pool.chunks(len(pieces), 32):
            for more_slopes, more_cost in pool.each(part, pieces[wave]):
                with np.errstate(all="ignore"):
                    slopes += more_slopes
                cost += more_cost
            yield Step(wave.stop / len(pieces))
        return x.unpacked(slopes), cost

    def rate_limit(self) -> Steps[float]:
        """The rate below which Adaline cannot diverge: 2 over the steepest curvature of the cost,
        that of the whole table or of the worst row. It is 0 if the inputs overflow."""
        if self.rule == "perceptron":
            return np.inf
        if self.rule == "stochastic":
            with np.errstate(all="ignore"):
                lengths = 1 + np.einsum("ij,ij->i", self.x.dense, self.x.dense)
                lengths += self.x.sparse.power(2).sum(axis=1) if self.x.sparse_width else 0.0
                return float(2 / (lengths * self.row_weights).max())
        direction = np.random.default_rng(0).normal(size=(1, len(self.x.order)))
        for _round in range(15):  # power iteration
            direction /= np.hypot.reduce(direction[0])
            direction, _ = yield from aside(self.downhill(direction, 0.0))
            if not (np.isfinite(direction).all() and direction.any()):
                return 0.0
        return float(2 / np.hypot.reduce(direction[0]))

    def soars(self, costs: Sequence[float]) -> bool:
        """Whether the learning curve looks like that of a rate that is too high."""
        if self.rule == "batch":  # at a rate that converges, the cost falls in every epoch
            return len(costs) > 1 and costs[-1] > costs[-2] * (1 + 1e-9) + 1e-12 * costs[0]
        # Weights of zero cost ½ a neuron, so this is far worse than not learning at all.
        return self.rule == "stochastic" and costs[-1] > 5 * len(self.positives)

    def _pieces(self, weights: Floats) -> list[slice]:
        return pool.chunks(
            self.x.rows, 1 + _WORK_AT_ONCE // (len(weights) * self.x.first_sparse + 40)
        )

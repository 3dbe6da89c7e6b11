"""Stochastic gradient descent on the factors of standardised ratings."""

from __future__ import annotations

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from algorithms.compute import pool
from algorithms.compute.kernels import reordered_kernel
from algorithms.contract.steps import Step, Steps
from algorithms.core.record import Floats, Ints
from algorithms.core.text import Problem

LARGEST_ERROR = 5.0  # in deviations; one wild rating must not throw the factors out
_FIRST_SPREAD = 0.03


class Batch(NamedTuple):
    """Ratings in the order in which they are visited."""

    users: Ints
    items: Ints
    values: Floats
    weights: Floats

    def take(self, which: slice | np.ndarray) -> Batch:
        return Batch(self.users[which], self.items[which], self.values[which], self.weights[which])


@dataclass(frozen=True, eq=False)
class Descent:
    """A row for each user and each item: its factors, then its bias. Sweeps change them."""

    users: Floats
    items: Floats
    rate: float
    penalty: float

    @staticmethod
    def start(
        biases: tuple[Floats, Floats],
        batch: Batch,
        factors: int,
        rate: float,
        penalty: float,
        seed: int,
    ) -> Descent:
        random, tables = np.random.default_rng(seed), []
        for bias, rated in zip(biases, (batch.users, batch.items), strict=True):
            table = random.normal(0.0, _FIRST_SPREAD, (len(bias), factors + 1))
            table[np.bincount(rated, minlength=len(bias)) == 0] = 0.0
            table[:, -1] = bias
            tables.append(table)
        return Descent(tables[0], tables[1], rate, penalty)

    def sweep(self, batch: Batch, *, learn: bool = True) -> Steps[float]:
        """Visit each rating once. Gives the summed squares of the errors that were met."""
        total = 0.0
        for part in pool.chunks(len(batch.values), 1 + 8_000_000 // (self.users.shape[1] + 20)):
            rate = self.rate if learn else 0.0
            total += _sweep(batch.take(part), self.users, self.items, rate, self.penalty)
            yield Step()
        if not total < 1e100:
            raise Problem("The factors grew without bound. Lower the learning rate.")
        return total

    def only(self, users: Ints, items: Ints) -> Descent:
        """A copy of some rows, which later sweeps leave alone."""
        return Descent(self.users[users], self.items[items], self.rate, self.penalty)

    def grid(self) -> Floats:
        """The estimate for every user and item held."""
        products: Floats = self.users[:, :-1] @ self.items[:, :-1].T
        return products + self.users[:, -1:] + self.items[:, -1]


@reordered_kernel
def _sweep(batch: Batch, users: Floats, items: Floats, rate: float, penalty: float) -> float:
    last, squares = users.shape[1] - 1, 0.0
    for n in range(len(batch.values)):
        p, q = users[batch.users[n]], items[batch.items[n]]
        estimate = p[last] + q[last]
        for f in range(last):
            estimate += p[f] * q[f]
        error = batch.values[n] - estimate
        squares += error * error
        if rate == 0:
            continue
        error = min(max(error, -LARGEST_ERROR), LARGEST_ERROR)
        step = rate * batch.weights[n]
        p[last] += step * (error - penalty * p[last])
        q[last] += step * (error - penalty * q[last])
        for f in range(last):
            mine, its = p[f], q[f]
            p[f] = mine + step * (error * its - penalty * mine)
            q[f] = its + step * (error * mine - penalty * its)
    return squares

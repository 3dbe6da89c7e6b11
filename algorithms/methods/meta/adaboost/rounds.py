"""The arithmetic of one round."""

from __future__ import annotations

import math
from dataclasses import dataclass

import numpy as np

from algorithms.core.record import Bools, Floats, Ints
from algorithms.core.table import Table

_MARGIN = 1e-6


@dataclass(frozen=True, eq=False)
class Round:
    """`table` has the weights that this round's model learned from, and `wrong` its mistakes."""

    number: int
    table: Table
    wrong: Bools
    wrong_weight: float
    total: float

    @staticmethod
    def of(number: int, table: Table, answers: Floats) -> Round:
        wrong = chosen_classes(answers) != table.y.codes
        missed = answers.argmax(axis=1) != table.y.codes  # as a test counts; only a tie differs
        return Round(number, table, wrong, _sum(table.weights[missed]), _sum(table.weights))

    @property
    def error(self) -> float:
        return self.wrong_weight / self.total

    @property
    def useful(self) -> bool:
        """A perfect model leaves nothing to boost, and one no better than half has no say."""
        return _MARGIN <= self.error <= 0.5 - _MARGIN

    @property
    def factor(self) -> float:
        return (1 - self.error) / self.error

    @property
    def vote(self) -> float:
        return math.log(self.factor)

    def next_weights(self) -> Floats:
        """Afterwards the wrong rows hold exactly half of the weight."""
        raised = np.where(self.wrong, self.table.weights * self.factor, self.table.weights)
        return raised * self.total / _sum(raised)


def chosen_classes(answers: Floats) -> Ints:
    """The likeliest class of each row. Rounding error must not settle a tie: the first wins."""
    return np.asarray((answers >= answers.max(axis=1, keepdims=True) - _MARGIN).argmax(axis=1))


def _sum(weights: Floats) -> float:
    """From left to right, as WEKA adds: the last bit decides between equally good splits."""
    return float(np.cumsum(weights)[-1]) if len(weights) else 0.0

"""Growing and pruning one rule. A rule is an array of conditions; see `rule_lists.kernels`."""

from __future__ import annotations

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from algorithms.compute import pool
from algorithms.compute.machine.cells import addresses
from algorithms.contract.steps import Steps
from algorithms.core.record import Bools, Floats, Ints
from algorithms.core.table import Table
from algorithms.methods.rules.ripper import kernels
from algorithms.methods.rules.ripper.kernels import GAIN, KEY, POSITIVE, SIGN, Growing, Order
from algorithms.rule_lists.kernels import EPSILON, FIELDS, conditions_met

NO_CONDITIONS = np.empty((0, FIELDS))
_CELLS_A_PIECE = 500_000


class Turn(NamedTuple):
    """The choice of one condition: the weights covered before it, and each column's best."""

    positive: float
    covered: float
    found: Floats


class Pruning(NamedTuple):
    """The positive and negative pruning weight that each prefix of a rule covers, from the empty
    one on, its worth, and the length that was kept."""

    covered: Floats
    worth: Floats
    kept: int


@dataclass(frozen=True, eq=False)
class Examples:
    """The training rows while one class is learned. kernels.py describes `order` and `signed`."""

    table: Table
    addresses: Ints
    order: Order
    signed: Floats

    @staticmethod
    def of(table: Table) -> Steps[Examples]:
        order = np.empty((len(table.inputs), table.rows), np.int32)

        def sort(place: int) -> None:
            order[place] = np.argsort(table.inputs[place].values)

        yield from pool.stepping(sort, range(len(order)))
        return Examples(table, addresses(table.inputs, table.rows), order, np.empty(0))

    def possible_conditions(self) -> Steps[int]:
        """One for each label, and two for each distinct number."""

        def count(place: int) -> int:
            column = self.table.inputs[place]
            known = column.values[self.order[place, : self.table.rows - column.missing]]
            distinct = np.count_nonzero(known[1:] != known[:-1]) + (len(known) > 0)
            return len(column.labels) if column.labelled else 2 * int(distinct)

        return sum((yield from pool.stepping(count, range(len(self.order)))))

    def covers(self, rule: Floats, rows: Ints) -> Bools:
        return np.asarray(conditions_met(rule, self.addresses, rows) == len(rule))

    def tally(self, rows: Ints, groups: Ints | Bools | None = None, count: int = 1) -> Floats:
        """The positive and the negative weight of some rows, a line for each of `count` groups."""
        signed = self.signed[rows]
        cells = (signed < 0) + (0 if groups is None else 2 * groups.astype(np.int64))
        return np.asarray(np.bincount(cells, np.abs(signed), 2 * count), np.float64).reshape(-1, 2)

    def grown(self, rule: Floats, rows: Ints, least: float) -> Steps[tuple[Floats, list[Turn]]]:
        """Add the condition with the highest gain until the rule covers no negative among `rows`,
        which it covers to begin with. Each condition must keep `least` positive weight."""
        labelled = np.array([column.labelled for column in self.table.inputs])
        order = self.order
        turns: list[Turn] = []
        while True:
            positive, negative = self.tally(rows)[0].tolist()
            covered = positive + negative
            if 1 - (positive + 1) / (covered + 1) <= EPSILON:
                return rule, turns
            growing = Growing(self.addresses, labelled, self.signed, positive, covered)
            order, found = yield from self._search(growing, order, rows)
            column = int(found[:, GAIN].argmax())
            best = found[column]
            if not best[GAIN] or least - best[POSITIVE] > EPSILON:
                return rule, turns
            condition = np.array([[column, best[SIGN], best[KEY], 0.0]])
            rule, rows = np.vstack([rule, condition]), rows[self.covers(condition, rows)]
            turns.append(Turn(positive, covered, found))

    def pruning(self, rule: Floats, rows: Ints, *, by_accuracy: bool = False) -> Pruning:
        """Judge each prefix on the pruning `rows`: by its precision, or by the whole accuracy."""
        stopped = self.tally(rows, conditions_met(rule, self.addresses, rows), len(rule) + 1)
        covered = np.cumsum(stopped[::-1], axis=0)[::-1]
        positive, negative = covered.T
        worth = (positive + 1) / (positive + negative + 2)
        if not len(rows):
            return Pruning(covered, worth, len(rule))
        if by_accuracy:
            worth[1:] = (positive + negative[0] - negative)[1:] / covered[0].sum()
        return Pruning(covered, worth, int(worth.argmax()))

    def _search(self, growing: Growing, wider: Order, rows: Ints) -> Steps[tuple[Order, Floats]]:
        kept = np.zeros(self.table.rows, np.bool_)
        kept[rows] = True
        order = np.empty((len(wider), len(rows)), np.int32)
        found = np.zeros((len(wider), kernels.FIELDS))

        def search(piece: slice) -> None:
            kernels.keep_rows(wider[piece], kept, order[piece])
            kernels.best_conditions(growing, order, piece.start, found[piece])

        width = max(_CELLS_A_PIECE // max(wider.shape[1], 1), 1)
        yield from pool.stepping(search, pool.chunks(len(wider), width))
        return order, found

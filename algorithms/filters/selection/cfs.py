"""Correlation-based feature selection (Hall 1999), with WEKA's arithmetic. A good subset goes
with the class, but its columns do not go with each other."""

from __future__ import annotations

from dataclasses import dataclass, field
from functools import partial

import numpy as np
from numpy.typing import NDArray

from algorithms.compute import pool
from algorithms.compute.kernels import inner_kernel, kernel
from algorithms.contract.steps import Step, Steps, aside
from algorithms.core.record import Floats, Ints
from algorithms.core.table import Column, Table
from algorithms.core.text import Problem
from algorithms.filters.selection.best_first import Subset
from algorithms.filters.selection.ranking import as_classes, cut_at, telling_cuts

MAX_CELLS = 100_000_000
MAX_LABELS = 3000
_NOTHING = 1e-6


@dataclass(eq=False)
class Correlations:
    """`codes` has a line for each of the `varied` inputs, whose labels number `sizes`; the code
    `size` is missing. The other inputs, such as numbers that MDL leaves uncut, tell nothing."""

    varied: Ints
    codes: NDArray[np.int16]
    sizes: Ints
    weights: Floats
    with_class: Floats
    _between: dict[int, Floats] = field(default_factory=dict)

    @staticmethod
    def of(table: Table) -> Steps[Correlations]:
        target, lines, sizes = as_classes(table), {}, []
        for place, column in enumerate(table.inputs):
            if not column.labelled:
                cuts = yield from aside(telling_cuts(column, target, table.weights))
                column = cut_at(column, cuts) if len(cuts) else column
            if len(column.labels) > 1:
                lines[place] = _coded(column)
                sizes.append(len(column.labels))
            if len(lines) * table.rows > MAX_CELLS:
                raise Problem(
                    "CFS compares at most {limit} cells. Keep the best columns by a ranking "
                    "first, or sample the rows.",
                    limit=MAX_CELLS,
                )
            yield Step(place / len(table.inputs))
        found = Correlations(
            np.array(list(lines), np.int64),
            np.array(list(lines.values()), np.int16).reshape(len(lines), table.rows),
            np.array(sizes, np.int64),
            table.weights.copy(),
            np.zeros(len(table.inputs)),
        )
        found.with_class = yield from aside(found._with_each(_coded(target), len(target.labels)))
        return found

    def of_nothing(self) -> Steps[float]:
        yield Step()
        return 0.0

    def of_additions(self, subset: Subset, others: Subset) -> Steps[Floats]:
        shared = np.zeros(len(self.with_class))
        for member in subset:
            shared += yield from self.between(member)
        relevance, count, pairs = self.operands(subset)
        merits = (relevance + self.with_class) / np.sqrt(count + 1 + 2 * (pairs + shared))
        return np.asarray(merits[list(others)])

    def operands(self, subset: Subset) -> Floats:
        """The sum of the correlations with the class, their number, and the sum over pairs."""
        # One member may not have been compared with the others yet, so it comes last.
        members = sorted(subset, key=lambda member: member not in self._between)
        pairs = sum(self._between[m][members[n + 1 :]].sum() for n, m in enumerate(members[:-1]))
        return np.array([self.with_class[members].sum(), len(members), pairs])

    def between(self, member: int) -> Steps[Floats]:
        """One input's correlation with each input. As in WEKA, none at all counts as 1."""
        if member not in self._between:
            found = np.zeros(len(self.with_class))
            for line in np.flatnonzero(self.varied == member):
                found = yield from self._with_each(self.codes[line], int(self.sizes[line]))
            self._between[member] = np.where(found == 0, 1.0, found)
        return self._between[member]

    def locally_predictive(self, subset: Subset) -> Steps[list[int]]:
        """The other inputs that go with the class more than with any input already chosen."""
        nearest, added = np.zeros(len(self.with_class)), []
        for member in subset:
            nearest = np.maximum(nearest, (yield from aside(self.between(member))))
        for place in np.argsort(-self.with_class, kind="stable").tolist():
            if place not in subset and nearest[place] <= self.with_class[place]:
                added.append(place)
                nearest = np.maximum(nearest, (yield from aside(self.between(place))))
        return added

    def _with_each(self, codes: NDArray[np.int16], size: int) -> Steps[Floats]:
        work = len(codes) + size * int(self.sizes.max(initial=0))
        pieces = pool.chunks(len(self.varied), 1 + 10_000_000 // work)
        parts = yield from pool.stepping(partial(self._piece, codes, size), pieces)
        found = np.zeros(len(self.with_class))
        found[self.varied] = np.concatenate([[], *parts]).astype(np.float32)
        return found

    def _piece(self, codes: NDArray[np.int16], size: int, some: slice) -> Floats:
        return _uncertainties(codes, size, self.codes[some], self.sizes[some], self.weights)


def _coded(column: Column) -> NDArray[np.int16]:
    if len(column.labels) > MAX_LABELS:
        raise Problem(
            "{name} has {count} labels, and CFS takes at most {limit}. Merge rare labels first.",
            name=column.name,
            count=len(column.labels),
            limit=MAX_LABELS,
        )
    return np.nan_to_num(column.values, nan=len(column.labels)).astype(np.int16)


@kernel
def _uncertainties(
    own: NDArray[np.int16], size: int, others: NDArray[np.int16], sizes: Ints, weights: Floats
) -> Floats:
    found = np.empty(len(others))
    for line in range(len(others)):
        counts = np.zeros((size + 1, sizes[line] + 1))
        for row in range(len(own)):
            counts[own[row], others[line, row]] += weights[row]
        found[line] = _symmetric_uncertainty(counts)
    return found


@inner_kernel
def _symmetric_uncertainty(counts: Floats) -> float:
    """The last line and the last column count the missing values, which are shared out."""
    height, width = counts.shape[0] - 1, counts.shape[1] - 1
    down, across = np.zeros(height + 1), np.zeros(width + 1)
    total = known_down = known_across = both = 0.0
    for i in range(height + 1):
        for j in range(width + 1):
            down[i] += counts[i, j]
            across[j] += counts[i, j]
            total += counts[i, j]
            known_down += counts[i, j] * (i < height)
            known_across += counts[i, j] * (j < width)
            both += counts[i, j] * (i < height and j < width)
    if known_down == 0 or known_across == 0:
        return 0.0
    neither = counts[height, width]
    lines, columns = np.zeros(height), np.zeros(width)
    joint = first = second = 0.0 if both else _entropy_term(neither, total)
    for i in range(height):
        for j in range(width):
            count = counts[i, j] * (1 + neither / both) if both else 0.0
            count += down[i] / known_down * counts[height, j]
            count += across[j] / known_across * counts[i, width]
            lines[i] += count
            columns[j] += count
            joint += _entropy_term(count, total)
        first += _entropy_term(lines[i], total)
    for j in range(width):
        second += _entropy_term(columns[j], total)
    if min(first, second) < 1e-12:
        return 0.0
    uncertainty = 2 * (first + second - joint) / (first + second)
    return uncertainty if uncertainty >= _NOTHING else 0.0


@inner_kernel
def _entropy_term(count: float, total: float) -> float:
    return float(-count / total * np.log(count / total)) if count > 0 else 0.0

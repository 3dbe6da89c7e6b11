"""M5 reads numbers only: gaps are filled, and labels become indicators."""

from __future__ import annotations

from typing import ClassVar

import numpy as np

from algorithms.compute.labels import by_label
from algorithms.compute.linear.ranked_labels import RankedLabels
from algorithms.core.record import Floats, Record
from algorithms.core.table import Column, Table

RANKED_AT_MOST = 32
"""A column with more labels becomes one number, not an indicator for each."""
_PRIOR_ROWS = 15


class NumericInputs(Record):
    """`fills` gives each input's mean, or its commonest code. `means` gives, for a column of many
    labels, each label's mean target, drawn towards the overall mean where it has few rows."""

    kind: ClassVar[str] = "numeric-inputs"
    fills: dict[str, float]
    means: dict[str, Floats]
    ranked: RankedLabels

    @staticmethod
    def fit(table: Table) -> NumericInputs:
        """Every row needs a numeric target."""
        fills = {column.name: _fill(column, table.weights) for column in table.inputs}
        wide = [column for column in table.inputs if len(column.labels) > RANKED_AT_MOST]
        means = {column.name: _label_means(table, column) for column in wide}
        first = NumericInputs(fills=fills, means=means, ranked=RankedLabels(orders={}))
        return first.changed(ranked=RankedLabels.fit(first.apply(table)))

    def apply(self, table: Table) -> Table:
        """The inputs as finite numbers, and the target if the table has it."""
        columns = []
        for name, fill in self.fills.items():
            column = table[name]
            if name in self.means:
                means = by_label(column, self.means[name][:-1])
                column, fill = Column(name, means), self.means[name][-1]
            known = np.isfinite(column.values)
            columns.append(column.changed(values=np.where(known, column.values, fill), aside=False))
        target = [table.y] if table.target is not None and table.target not in self.fills else []
        return self.ranked.apply(table.with_columns([*columns, *target]))


def _fill(column: Column, weights: Floats) -> float:
    known = np.isfinite(column.values)
    if not known.any():
        return 0.0
    if column.labelled:
        return float(np.bincount(column.codes[known], weights[known]).argmax())
    if not column.varies:
        return column.span[0]
    return float(np.sum(column.values[known] * weights[known]) / weights[known].sum())


def _label_means(table: Table, column: Column) -> Floats:
    """One for each label, then the overall mean, which a missing label takes."""
    weights, size = table.weights / table.weights.mean(), len(column.labels) + 1
    overall = np.average(table.y.values, weights=weights)
    rows = np.bincount(column.codes + 1, weights, size)[1:]
    sums = np.bincount(column.codes + 1, weights * table.y.values, size)[1:]
    return np.append((sums + _PRIOR_ROWS * overall) / (rows + _PRIOR_ROWS), overall)

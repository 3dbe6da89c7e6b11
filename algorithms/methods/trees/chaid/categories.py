"""Columns as CHAID sees them: categories, with numbers in deciles, and their merging at a node."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np

from algorithms.compute import pool
from algorithms.contract.steps import Steps
from algorithms.core.record import Floats
from algorithms.core.table import Column
from algorithms.methods.trees.chaid.merging import Merged, Rules, merge
from algorithms.methods.trees.engine.nodes import column_pieces
from algorithms.methods.trees.engine.splits import CUTS, GROUPS, SPREAD, Split
from algorithms.methods.trees.engine.training import Places, Training


@dataclass(frozen=True, eq=False)
class Categories:
    """`codes` run from 0 to `count`, which stands for missing. A number's category n holds the
    values up to `tops[n]`."""

    column: Column
    codes: np.ndarray
    count: int
    tops: Floats

    @staticmethod
    def of(column: Column, weights: Floats, intervals: int) -> Categories:
        unknown = np.isnan(column.values)
        if column.labelled:
            tops, codes = np.arange(len(column.labels), dtype=np.float64), column.codes
        else:
            values = column.values[~unknown]
            tops = np.unique(values)
            if len(tops) > intervals:
                shares = np.arange(1, intervals + 1) / intervals
                uneven = weights[~unknown] if np.ptp(weights) else None
                tops = np.union1d(
                    np.quantile(values, shares[:-1], method="inverted_cdf", weights=uneven),
                    tops[-1:],
                )
            codes = np.searchsorted(tops, column.values)
        codes[unknown] = len(tops)
        return Categories(column, codes.astype(np.min_scalar_type(len(tops))), len(tops), tops)

    @property
    def ordered(self) -> bool:
        return self.column.ordered or not self.column.labelled

    def test(self, place: int, merged: Merged, merges: int | None = None) -> Floats:
        """The split into the merged groups. `place` is the column's number."""
        branches, codes = merged.branches(merges), merged.codes
        count, missing = int(branches.max()) + 1, SPREAD
        if codes[-1] == self.count:
            missing, branches, codes = int(branches[-1]), branches[:-1], codes[:-1]
        if not self.ordered:
            return Split(place, GROUPS, count, missing, SPREAD, self.tops[codes], branches).packed()
        ends = np.flatnonzero(np.diff(branches))
        cuts = self.tops[codes[ends]]
        return Split(place, CUTS, count, missing, int(branches[-1]), cuts, branches[ends]).packed()


def categorise(training: Training, intervals: int) -> Steps[list[Categories]]:
    def some(piece: slice) -> list[Categories]:
        return [Categories.of(c, training.weights, intervals) for c in training.columns[piece]]

    pieces = yield from pool.stepping(some, _pieces(len(training.columns), training.table.rows))
    return [categories for piece in pieces for categories in piece]


def merge_all(
    training: Training, columns: list[Categories], rules: Rules, rows: Places, weights: Floats
) -> Steps[list[Merged | None]]:
    """Each column's merged categories at a node; None where it cannot split the rows."""
    target, classes = training.data.target[rows], training.data.classes
    if classes:
        labels = target.astype(np.int64)
    else:
        deviations = target - np.average(target, weights=weights)
        moments = (weights, weights * deviations, weights * deviations**2)

    def one(column: Categories) -> Merged | None:
        codes, size = column.codes[rows].astype(np.int64), column.count + 1
        if classes:
            table = np.bincount(codes * classes + labels, weights, size * classes).reshape(size, -1)
        else:
            table = np.column_stack([np.bincount(codes, moment, size) for moment in moments])
        return merge(table.astype(np.float64, copy=False), column.ordered, rules)

    pieces = _pieces(len(columns), len(rows))
    done = yield from pool.stepping(lambda piece: [one(c) for c in columns[piece]], pieces)
    return [merged for piece in done for merged in piece]


def ranking(merged: list[Merged | None]) -> list[int]:
    """The columns that can split, the most significant first."""
    keys = {place: (m.adjusted, m.log_p) for place, m in enumerate(merged) if m is not None}
    return sorted(keys, key=lambda place: [round(key, 9) for key in keys[place]])


def _pieces(columns: int, rows: int) -> list[slice]:
    return column_pieces(columns, rows + 2000)  # a column costs this much even with no rows

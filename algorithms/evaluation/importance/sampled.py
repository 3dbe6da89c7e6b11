"""Shapley values of any model, estimated from random orders (Štrumbelj and Kononenko, 2014).

A walk starts at a training row and takes on the explained row's values one input at a time. Each
input is credited with the change that it brings, so a walk's changes add up exactly.
"""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from algorithms.compute import pool
from algorithms.compute.random_numbers import spread_sample
from algorithms.compute.sparse_columns import cell_owners, sparse_matrix, with_cells
from algorithms.contract.models import Predictor
from algorithms.contract.shapley import Places, Shapley, no_parts
from algorithms.contract.steps import WHOLE, Steps, aside
from algorithms.core.record import Floats, Ints
from algorithms.core.sparse import SparseBlock
from algorithms.core.table import Column, Table

_CANDIDATES = 512
_MOST_STARTS, _FEWEST_STARTS = 32, 4
_PREDICTIONS_A_ROW = 4096
_CELLS_AT_ONCE = 4_000_000


def sampled(model: Predictor, table: Table) -> Steps[Shapley]:
    """The starts and the orders are fixed, so a row gets the same parts in any company."""
    known = np.flatnonzero(~np.isnan(table.y.values) & (table.weights > 0))
    rows = _unanswered(table.take(known[spread_sample(len(known), _CANDIDATES)]), table)
    said = yield from aside(model.predicting(rows))
    return Shapley("answer", _Walks(model, rows, said, model.used(table)).parts)


@dataclass(frozen=True)
class _Walks:
    model: Predictor
    candidates: Table
    said: Floats
    names: tuple[str, ...]

    def parts(self, rows: Table, code: int, places: Places) -> Steps[Floats]:
        parts, owners = no_parts(rows, places), np.array([places[n] for n in self.names], np.int64)
        steps = self._usual_steps(owners)
        count = int(np.clip(_PREDICTIONS_A_ROW // (2 * steps), _FEWEST_STARTS, _MOST_STARTS))
        chosen, weights = self._starts(code, count)
        starts, first = self.candidates.take(chosen), self.said[chosen, code]
        # Each order is also walked backwards, which settles the interplay of any two inputs.
        ranks = np.random.default_rng(1).random((len(chosen), parts.shape[1])).argsort(axis=1)
        ranks = np.concatenate([ranks, parts.shape[1] - 1 - ranks])
        parts[:, 0] = weights @ first
        dense = sum(rows[name].block is None for name in self.names)
        cells = len(ranks) * max(steps * max(dense, steps), parts.shape[1])
        batches = pool.chunks(rows.rows, max(_CELLS_AT_ONCE // cells, 1))

        def walk(batch: slice) -> Steps[None]:
            some = _unanswered(rows.take(batch), self.candidates)
            row, way, rank = self._stops(some, starts, owners, ranks)
            if not len(row):
                return
            start = way % starts.rows
            mixed = _mixed(some, starts, self.names, ranks[:, owners], row, way, rank)
            after = (yield from self.model.predicting(mixed))[:, code]
            begins = np.diff(row * len(ranks) + way, prepend=-1) > 0
            changes = after - np.where(begins, first[start], np.roll(after, 1))
            place = ranks.argsort(axis=1)[way, rank]
            np.add.at(parts[batch], (row, place), changes * weights[start] / 2)

        yield from WHOLE.quietly(pool.together([walk(batch) for batch in batches]))
        return parts

    def _usual_steps(self, owners: Ints) -> int:
        """About how many inputs two rows differ in. Of thousands of words, that is a few dozen."""
        cells = np.diff(
            sparse_matrix([self.candidates[n] for n in self.names], len(self.said)).indptr
        )
        return max(min(2 * int(cells.sum()) // len(self.said), len(np.unique(owners))), 1)

    def _starts(self, code: int, count: int) -> tuple[Ints, Floats]:
        """Rows spread evenly from the lowest prediction to the highest, so that a few have about
        the mean of all, and the share that each stands for."""
        order, weights = np.argsort(self.said[:, code], kind="stable"), self.candidates.weights
        if len(order) <= count:
            return order, weights[order] / weights.sum()
        reached = np.cumsum(weights[order]) / weights.sum()
        middles = np.searchsorted(reached, (np.arange(count) + 0.5) / count)
        return order[middles], np.full(count, 1 / count)

    def _stops(self, rows: Table, starts: Table, owners: Ints, ranks: Ints) -> tuple[Ints, ...]:
        """Each step of each walk, in order: its row, its walk, and the rank of its input. An input
        in which the row and the start agree needs no step."""
        ours, theirs = rows.matrix(self.names)[:, None], starts.matrix(self.names)[None]
        row, start, column = np.nonzero((ours != theirs) & ~(np.isnan(ours) & np.isnan(theirs)))
        moves = np.zeros((rows.rows, *ranks.shape), np.bool_)
        for way in (start, start + starts.rows):
            moves[row, way, ranks[way, owners[column]]] = True
        return np.nonzero(moves)


def _mixed(
    rows: Table, starts: Table, names: Sequence[str], ranks: Ints, row: Ints, way: Ints, rank: Ints
) -> Table:
    """For each step, the row's cells in the columns whose `ranks` have been reached, and the
    start's in the others."""
    start, mixed = way % starts.rows, rows.take(row)
    columns: list[Column] = []
    for place, name in enumerate(names):
        if rows[name].block is None:
            values = np.where(
                ranks[way, place] <= rank, mixed[name].values, starts[name].values[start]
            )
            columns.append(rows[name].changed(values=values))
    if sparse := [place for place, name in enumerate(names) if rows[name].block is not None]:
        halves, own = [], ranks[:, sparse]
        for table, which, reached in ((rows, row, True), (starts, start, False)):
            cells = sparse_matrix([table[names[p]] for p in sparse], table.rows).tocsr()[which]
            step = cell_owners(cells)
            kept = (own[way[step], cells.indices] <= rank[step]) == reached
            halves.append(with_cells(cells, np.where(kept, cells.data, 0.0)))
        block = SparseBlock.of(halves[0] + halves[1])
        columns += [rows[names[p]].in_block(block, n) for n, p in enumerate(sparse)]
    return mixed.put(*columns)


def _unanswered(rows: Table, table: Table) -> Table:
    hidden = table.y.changed(values=np.full(rows.rows, np.nan))
    return replace(rows.put(hidden), units=None)

"""Values of earlier rows: lags and trailing windows, within groups and in the order of time."""

from __future__ import annotations

import re
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pandas as pd

from algorithms.core.record import Floats, Ints
from algorithms.core.table import Column, Table
from algorithms.filters.groups import grouped
from algorithms.filters.stacking import stacked
from algorithms.pipeline import dependence

WINDOWS = {
    f"trailing_{name}": method
    for name, method in zip(
        ("mean", "sum", "median", "min", "max", "sd"),
        ("mean", "sum", "median", "min", "max", "std"),
        strict=True,
    )
}
LOOKING_BACK = ("lag", "diff", *WINDOWS)

_YEAR = re.compile(r"(?i)year|yr|연도|년도|년")


@dataclass(frozen=True, eq=False)
class Timeline:
    """The rows of each group in the order of time.

    `order` holds places in the table, group after group, and `seniority` says how many rows of its
    group come before each. `place_of` gives each row's place in `order`: copies of a row share one,
    and a row with no time or no group has -1.
    """

    order: Ints
    seniority: Ints
    place_of: Ints
    time: Column | None

    def lagged(self, values: Floats, rows: int) -> Floats:
        return self._spread(np.roll(values[self.order], rows), rows)

    def trailing(self, values: Floats, rows: int, method: str) -> Floats:
        """A summary of the `rows` before each row, never of the row itself."""
        windows = pd.Series(values[self.order]).rolling(rows)
        return self._spread(np.roll(getattr(windows, method)().to_numpy(), 1), rows)

    def before(self, row: int, rows: int) -> Ints:
        """The places of up to `rows` rows that come before one, the earliest first."""
        place = int(self.place_of[row])
        return self.order[place - min(rows, self.seniority[place]) : place] if place >= 0 else _NONE

    @cached_property
    def steps(self) -> Floats:
        """The time from each row back to the one before it."""
        if self.time is None:
            return np.empty(0)
        return np.diff(self.time.values[self.order])[self.seniority[1:] > 0]

    @property
    def mostly_ties(self) -> bool:
        """Whether the row before is usually of the same moment, as with many stores a day."""
        return 2 * int(np.count_nonzero(self.steps == 0)) >= len(self.steps) > 0

    @property
    def gaps(self) -> int:
        """How often a series that is otherwise regular skips a period."""
        usual = np.median(self.steps) if len(self.steps) else 0.0
        regular = np.count_nonzero(np.abs(self.steps - usual) <= 0.15 * usual)
        skips = int(np.count_nonzero(self.steps > 1.5 * usual))
        return skips if usual and regular > 0.6 * len(self.steps) else 0

    def _spread(self, ordered: Floats, rows: int) -> Floats:
        return np.append(np.where(self.seniority >= rows, ordered, np.nan), np.nan)[self.place_of]


_NONE: Ints = np.empty(0, np.int64)


def timeline(table: Table, groups: Sequence[Column], time: Column | None) -> Timeline:
    """Rows of the same time, or all rows if there is none, stand as they did in the file."""
    order, copy_of = np.arange(table.rows), np.arange(table.rows)
    if (np.diff(table.ids) <= 0).any():
        _, order, inverse = np.unique(table.ids, return_index=True, return_inverse=True)
        copy_of = order[inverse]
    for column in (*groups, *([time] if time else [])):
        order = order[~np.isnan(column.values[order])] if column.missing else order
    if time is not None:
        steps = np.diff(time.values[order])
        if np.count_nonzero(steps < 0) > 9 * np.count_nonzero(steps > 0):
            order = order[::-1]  # a file with the newest rows first
        order = order[np.argsort(time.values[order], kind="stable")]
    codes = grouped(groups, table.rows).codes[order]
    if groups:
        by_group = np.argsort(codes.astype(np.min_scalar_type(codes.max(initial=0))), kind="stable")
        order, codes = order[by_group], codes[by_group]
    sizes = np.bincount(codes)
    place_of = np.full(table.rows, -1)
    place_of[order] = np.arange(len(order))
    seniority = np.arange(len(order)) - (np.cumsum(sizes) - sizes)[codes]
    return Timeline(order, seniority, place_of[copy_of], time)


def time_column(table: Table) -> str:
    """The time in which the rows run, or else the first date or year; "" if there is none."""
    if running := dependence.time_column(table):
        return running.name
    times = [column for column in table.columns if column.kind == "date"]
    times = times or [c for c in table.columns if c.kind == "numeric" and _YEAR.fullmatch(c.name)]
    return times[0].name if times else ""


def after_history(history: Table, table: Table, time: str, keys: Sequence[str]) -> Table:
    """The columns of `history`, with the rows of `table` last, so that those can look back into
    it. A row of `table` takes the place of any row of history with its time and `keys`.

    Without a time, rows of the same file are placed by their ids, and others follow the history.
    """
    columns = [stacked([column, table[column.name]]) for column in history.columns]
    both, old = Table.of(columns), history.rows
    ids = np.append(history.ids, table.ids + history.ids.max(initial=0))
    if time:
        codes = grouped([both[name] for name in (time, *keys)], both.rows).codes
        replaced = np.isin(codes[:old], codes[old:])
    elif _same_file(both, history.ids, table.ids):
        ids, replaced = np.append(history.ids, table.ids), np.isin(history.ids, table.ids)
    else:
        replaced = np.zeros(old, np.bool_)
    kept = np.append(~replaced, np.ones(table.rows, np.bool_))
    return Table(both.columns, both.weights, ids).take(kept)


def _same_file(both: Table, old_ids: Ints, new_ids: Ints) -> bool:
    _, old, new = np.intersect1d(old_ids, new_ids, return_indices=True)
    if not len(old):
        return bool(new_ids.min(initial=2) > 1)
    cells = [(column.values[old], column.values[len(old_ids) + new]) for column in both.columns]
    return all(np.array_equal(ours, theirs, equal_nan=True) for ours, theirs in cells)

"""Rows numbered by the values that they have in some columns."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pandas as pd

from algorithms.core.record import Floats, Ints
from algorithms.core.table import Column


@dataclass(frozen=True, eq=False)
class Groups:
    """`codes` holds each row's group, from 0 to `count` - 1. No group is empty."""

    codes: Ints
    count: int

    @cached_property
    def members(self) -> Ints:
        """The place of one row of each group."""
        places = np.empty(self.count, np.int64)
        places[self.codes] = np.arange(len(self.codes))
        return places


def grouped(columns: Sequence[Column], rows: int) -> Groups:
    """Groups in the order of their values, or of their labels. A missing value is a value of its
    own, after the others. With no columns, all rows form one group."""
    if not columns or not rows:
        return Groups(np.zeros(rows, np.int64), min(rows, 1))
    groups = _by_value(columns[0])
    for column in columns[1:]:
        inner = _by_value(column)
        groups = compacted(groups.codes * inner.count + inner.codes, groups.count * inner.count)
    return groups


def offsets(values: Floats, low: float, size: int) -> Ints:
    """Which of the `size` whole numbers from `low` each value is, or else `size`. Ids usually lie
    so close together that a list indexed by this beats a hash table."""
    with np.errstate(invalid="ignore"):
        places = values.astype(np.int64)
        whole = places == values
        places -= np.float64(low).astype(np.int64)
    return np.where(whole & (places.view(np.uint64) < size), places, size)


def _by_value(column: Column) -> Groups:
    if column.labelled:
        size = len(column.labels)
        return compacted(np.fmin(column.values, size).astype(np.int64), size + 1)
    low, high = column.span
    if -1e15 < low <= high < 1e15 and high - low < 4 * len(column.values):
        size = int(high - low) + 1
        if ((places := offsets(column.values, low, size)) == size).sum() == column.missing:
            return compacted(places, size + 1)
    codes, distinct = pd.factorize(column.values, use_na_sentinel=False)
    return _ranked(codes, distinct)


def compacted(codes: Ints, size: int) -> Groups:
    """Renumber codes below `size` so that none is unused."""
    if size > 4 * len(codes) + 1000:
        return _ranked(*pd.factorize(codes))
    used = np.zeros(size, np.bool_)
    used[codes] = True
    return Groups(codes if used.all() else (np.cumsum(used) - 1)[codes], int(used.sum()))


def _ranked(codes: Ints, distinct: np.ndarray) -> Groups:
    ranks = np.empty(len(distinct), np.int64)
    ranks[np.argsort(distinct)] = np.arange(len(distinct))
    return Groups(ranks[codes], len(distinct))

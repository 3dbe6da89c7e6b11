"""What a test in time order adds: the rows' times, and the "same as last time" baseline."""

from __future__ import annotations

import numpy as np
import pandas as pd

from algorithms.core.meanings import names_a_subject, names_an_identifier
from algorithms.core.record import Floats, Ints
from algorithms.core.table import Column, Table, Units

STRETCHES = 10


def times_of(table: Table, units: Units) -> Column | None:
    """The rows' dates, if the table still has them."""
    return next((column for column in table.columns if column.name == units.column), None)


def stretches(moments: Ints) -> Ints:
    """The tested rows cut into successive stretches, numbered from 0, with a moment kept whole."""
    earlier = np.searchsorted(np.sort(moments), moments)
    return np.unique(earlier * STRETCHES // len(moments), return_inverse=True)[1]


def last_values(table: Table, truth: Table, moments: Ints) -> Floats | None:
    """Each row's latest earlier target in its own series; NaN for the first. None if rows share
    a moment and no column tells their series apart."""
    series = _series(table, moments)
    if series is None:
        return None
    order = np.lexsort((moments, series))
    ordered = pd.Series(truth.y.values[order]).groupby(series[order])
    values = np.empty(table.rows)
    values[order] = ordered.shift().groupby(series[order]).ffill().to_numpy()
    return values


def _series(table: Table, moments: Ints) -> Ints | None:
    span = int(moments.max()) + 1
    if len(pd.unique(moments)) == table.rows:
        return np.zeros(table.rows, np.int64)
    for column in table.columns:
        named = names_an_identifier(column.name) or names_a_subject(column.name)
        if column.name != table.target and (column.labelled or named):
            series, distinct = pd.factorize(column.values, use_na_sentinel=False)
            repeats = 2 * len(distinct) <= table.rows
            if repeats and len(pd.unique(series * span + moments)) == table.rows:
                return series.astype(np.int64)
    return None

"""Signs that rows are not independent: they run in time, share a subject, or are copies.
Shuffled folds would then test a model on what it has already seen."""

from __future__ import annotations

from collections.abc import Sequence

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from algorithms.contract.steps import Step, Steps
from algorithms.core.meanings import names_a_subject, names_a_time, names_an_identifier
from algorithms.core.record import Floats, Ints
from algorithms.core.table import Column, Table

_MOSTLY = 0.9
_MANY_LABELS = 30
_FEW_PATTERNS = 20
_COLUMNS_TRIED = 40
_ODD = np.uint64(0x9E3779B97F4A7C15)


def time_column(table: Table) -> Column | None:
    """The first date in which the rows run, forwards or backwards. Several series may follow one
    another, each from its start."""
    return next((column for column in _times(table) if _runs(column.values)), None)


def shuffled_series(table: Table, target: Floats, labelled: bool) -> Column | None:
    """A calendar of evenly spaced dates in another order, along which the target drifts."""
    for column in _times(table):
        order = np.argsort(column.values, kind="stable")[: table.rows - column.missing]
        gaps = np.diff(column.values[order])
        if len(gaps) < _MANY_LABELS or gaps.min() == 0:
            continue
        regular = (gaps < 1.2 * gaps.min()).mean() > 0.7  # allows for weekends and short months
        if regular and _likeness(target[order[:-1]], target[order[1:]], labelled) > 0.3:
            return column
    return None


def _times(table: Table) -> list[Column]:
    return [
        column
        for column in table.columns
        if column.name != table.target
        and (column.kind == "date" or (column.kind == "numeric" and names_a_time(column.name)))
    ]


def _runs(times: Floats) -> bool:
    steps = np.diff(times[~np.isnan(times)])
    up, down = np.count_nonzero(steps > 0), np.count_nonzero(steps < 0)
    known = 2 * (len(steps) + 1) > len(times)
    return bool(known and up + down >= 2 and max(up, down) >= _MOSTLY * (up + down))


def subject_column(table: Table, target: Floats, labelled: bool) -> Steps[Column | None]:
    """An identifier that repeats. Its name tells, or else many labels that each fix the target."""
    columns = [c for c in table.columns if c.name != table.target and c.kind != "date"]
    for fewest, by_name, candidates in (
        (4, True, [c for c in columns if names_a_subject(c.name)]),
        (10, True, [c for c in columns if c.identifies or names_an_identifier(c.name)]),
        (_MANY_LABELS, False, [c for c in columns if len(c.labels) >= _MANY_LABELS]),
    ):
        for column in candidates[:_COLUMNS_TRIED]:
            groups = groups_of(column)
            yield Step()
            count = int(groups.max(initial=-1)) + 1
            whole = _whole(column.values)
            if not (whole and fewest <= count - column.missing and count <= 0.98 * table.rows):
                continue
            if by_name or (2 * count <= table.rows and fixes_target(groups, target, labelled)):
                return column
    return None


def groups_of(column: Column) -> Ints:
    """A number for each row, from 0. A row without a value is a group of its own."""
    groups, distinct = pd.factorize(column.values)
    groups = groups.astype(np.int64)
    groups[groups < 0] = len(distinct) + np.arange(column.missing)
    return groups


def fixes_target(groups: Ints, target: Floats, labelled: bool) -> bool:
    """Whether the rows of a group nearly always have the same target."""
    firsts = np.empty(groups.max() + 1, np.int64)
    firsts[groups[::-1]] = np.arange(len(groups))[::-1]
    later = np.flatnonzero(firsts[groups] != np.arange(len(groups)))
    return _likeness(target[firsts[groups[later]]], target[later], labelled) > _MOSTLY


def _likeness(first: Floats, second: Floats, labelled: bool) -> float:
    """How alike paired targets are: 0 by chance, and 1 if they are equal."""
    known = np.isfinite(first) & np.isfinite(second)
    first, second = first[known], second[known]
    if not len(first) or np.ptp(second) == 0:
        return 0.0
    if labelled:
        chance = ((np.bincount(second.astype(np.int64)) / len(second)) ** 2).sum()
        return float(((first == second).mean() - chance) / (1 - chance))
    with np.errstate(all="ignore"):
        return float(1 - ((first - second) ** 2).mean() / (2 * second.var()))


def copies(table: Table) -> Steps[Ints | None]:
    """A number for each set of equal inputs, if over a tenth of the rows are copies that chance
    cannot explain. Row numbers and time stamps, which hide copies, are not compared."""
    texts = [c for c in table.columns if c.kind == "text" and c.name != table.target]
    telling: list[Column] = []
    keys = np.zeros(table.rows, np.uint64)
    for column in table.inputs or texts:
        if not _numbers_rows(column):
            keys += _hashed(column.values, len(telling))
            telling.append(column)
            # Most tables have told their rows apart after a column or two.
            if len(telling).bit_count() == 1 and len(pd.unique(keys)) > _MOSTLY * table.rows:
                return None
            yield Step()
    groups, patterns = pd.factorize(keys)
    if len(patterns) < _FEW_PATTERNS:
        return None
    varied = list(enumerate(telling)) if len(telling) > 1 else []
    if table.target is not None:
        keys = keys + _hashed(table.y.values, len(telling))
        varied.insert(0, (len(telling), table.y))
    if len(pd.unique(keys)) >= _MOSTLY * table.rows or (yield from _by_chance(keys, varied)):
        return None
    return groups.astype(np.int64)


def _by_chance(keys: NDArray[np.uint64], columns: Sequence[tuple[int, Column]]) -> Steps[bool]:
    """Chance makes near copies too. If a column agrees in a share p of all pairs of rows, then
    for each pair that differs in it alone there are about p / (1 − p) pairs that are equal."""
    equal, rows = _equal_pairs(keys), len(keys)
    for place, column in columns[:_COLUMNS_TRIED]:
        own = _hashed(column.values, place)
        agreeing = _equal_pairs(own) / (rows * (rows - 1) / 2)
        near = _equal_pairs(keys - own) - equal
        if near and 2 * near * agreeing >= equal * (1 - agreeing):
            return True
        yield Step()
    return False


def _equal_pairs(keys: NDArray[np.uint64]) -> float:
    counts = np.bincount(pd.factorize(keys)[0]).astype(np.float64)
    return float((counts * (counts - 1)).sum() / 2)


def _hashed(values: Floats, place: int) -> NDArray[np.uint64]:
    bits = np.where(np.isnan(values), np.nan, values + 0.0).view(np.uint64)
    return np.asarray(pd.util.hash_array(bits ^ (np.full(1, place + 1, np.uint64) * _ODD)))


def _numbers_rows(column: Column) -> bool:
    head = column.values[:2000]
    whole = column.kind != "numeric" or _whole(head)
    return whole and len(pd.unique(head)) == len(head) and _all_differ(column.values)


def _whole(values: Floats) -> bool:
    return not (values > np.floor(values)).any()


def _all_differ(values: Floats) -> bool:
    return len(pd.unique(values)) == len(values)

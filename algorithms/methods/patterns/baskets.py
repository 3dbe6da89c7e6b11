"""A table as baskets of items, whatever its layout."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property, partial

import numpy as np
import pandas as pd
from scipy import sparse

from algorithms.compute.pacing import detached, paced
from algorithms.contract.steps import Steps, aside
from algorithms.core.record import Bools, Floats, Ints
from algorithms.core.table import Column, Table
from algorithms.core.text import Problem
from algorithms.methods.patterns.layouts import Layout, present_value

_BOUNDS = ("≤ ", "≥ ", "< ", "> ")  # how the outer intervals of a discretised column begin


@dataclass(frozen=True, eq=False)
class Baskets:
    """`held` has a row for each basket and a column for each item. Items of one `family` are the
    labels of one column, and never meet. `of_row` is each table row's basket, or -1."""

    items: tuple[str, ...]
    family: Ints
    held: sparse.csc_array
    weights: Floats
    of_row: Ints

    @cached_property
    def total(self) -> float:
        return float(self.weights.sum())

    @cached_property
    def counts(self) -> Floats:
        if self.unweighted:
            return np.diff(self.held.indptr).astype(np.float64)
        return np.array([self.weights[self.holders(n)].sum() for n in range(len(self.items))])

    @cached_property
    def unweighted(self) -> bool:
        return bool((self.weights == 1).all())

    @cached_property
    def whole(self) -> bool:
        return bool((self.weights == self.weights.round()).all())

    def holders(self, item: int) -> Ints:
        start, end = self.held.indptr[item : item + 2]
        return self.held.indices[start:end].astype(np.int64, copy=False)

    def holding(self, names: Iterable[str]) -> Bools:
        """Which baskets hold all of these items."""
        result = np.ones(len(self.weights), np.bool_)
        for name in names:
            has = np.zeros_like(result)
            if name in self._places:
                has[self.holders(self._places[name])] = True
            result &= has
        return result

    @cached_property
    def _places(self) -> dict[str, int]:
        return {name: place for place, name in enumerate(self.items)}


def baskets_of(table: Table, layout: Layout) -> Steps[Baskets]:
    if layout.pooled:
        return (yield from detached(partial(_pooled, table, layout)))
    flags = set(layout.flags)
    parts = yield from aside(paced(lambda n: _items(table[n], n in flags), layout.columns))
    names = tuple(name for part in parts for name in part[0])
    family = np.repeat(np.arange(len(parts)), [len(part[0]) for part in parts])
    starts = np.cumsum(np.concatenate([[0], *(part[1] for part in parts)]), dtype=np.int64)
    rows = np.concatenate([part[2] for part in parts])
    held = sparse.csc_array((np.ones(len(rows), np.bool_), rows, starts), (table.rows, len(names)))
    return Baskets(names, family, held, np.array(table.weights), np.arange(table.rows))


def _items(column: Column, flag: bool) -> tuple[Sequence[str], Ints, Ints]:
    """A column's items, how many rows hold each, and those rows, item after item."""
    values, labels = column.values, column.labels
    if not column.labelled:
        labels = ("0", "1")
        if np.count_nonzero(values == 1) != np.count_nonzero(np.abs(values) > 0):
            raise Problem("{name} holds numbers besides 0 and 1. Discretise it.", name=column.name)
    if flag:
        rows = np.flatnonzero(values == present_value(column))
        return [column.name], np.array([len(rows)]), rows
    rows = np.flatnonzero(~np.isnan(values))
    codes = values[rows].astype(np.min_scalar_type(len(labels)))
    names = [column.name + (" " if label[:2] in _BOUNDS else "=") + label for label in labels]
    return names, np.bincount(codes, minlength=len(labels)), rows[np.argsort(codes, kind="stable")]


def _pooled(table: Table, layout: Layout) -> Baskets:
    of_row, weights = np.arange(table.rows), np.array(table.weights)
    if layout.order:
        of_row = pd.factorize(table[layout.order].values)[0]
        numbers, firsts = np.unique(of_row, return_index=True)
        weights = weights[firsts[numbers >= 0]]
    cells = [_listed(table[name], layout.separator) for name in layout.columns]
    items = sorted({item for _, lists in cells for listed in lists for item in listed})
    places = {item: place for place, item in enumerate(items)}
    held = sparse.csr_array((len(weights), len(items)), dtype=np.bool_)
    for codes, lists in cells:
        known = (codes >= 0) & (of_row >= 0)
        labels = np.repeat(np.arange(len(lists)), [len(listed) for listed in lists])
        meant = np.array([places[item] for listed in lists for item in listed], np.int64)
        of_basket = _marks(of_row[known], codes[known], (len(weights), len(lists)))
        held = held + of_basket @ _marks(labels, meant, (len(lists), len(items)))
    return Baskets(tuple(items), np.arange(len(items)), held.tocsc(), weights, of_row)


def _marks(rows: Ints, columns: Ints, shape: tuple[int, int]) -> sparse.csr_array:
    return sparse.csr_array((np.ones(len(rows), np.bool_), (rows, columns)), shape)


def _listed(column: Column, separator: str) -> tuple[Ints, list[list[str]]]:
    """Each row's code, and the items that each code stands for."""
    if not column.labelled:
        codes, values = pd.factorize(column.values)
        return codes, [[column.label_of(value)] for value in values]
    if not separator:
        return column.codes, [[label] for label in column.labels]
    parts = (label.strip("{}[]").split(separator) for label in column.labels)
    return column.codes, [[item for part in each if (item := part.strip(" '\""))] for each in parts]

"""SMOTE (Chawla, Bowyer, Hall and Kegelmeyer, 2002): new rows between neighbours of one class."""

from __future__ import annotations

from dataclasses import replace
from typing import Self

import numpy as np
from pydantic import model_validator

from algorithms.compute.pool import chunks
from algorithms.contract.steps import Step, Steps
from algorithms.core.record import Floats, Ints
from algorithms.core.table import Column, Table
from algorithms.core.text import Text
from algorithms.filters.kept import RowChoice
from algorithms.report.blocks import Report
from algorithms.report.chart import Layer
from algorithms.report.formula import Formula

MOST_CANDIDATES = 2000
"""In a larger class, neighbours are sought among this many of its rows."""


def smote(table: Table, places: Ints, neighbors: int, seed: int) -> Steps[RowChoice]:
    """`places` repeats rows, in order. Each repeat becomes a row on the way to a near neighbour."""
    random = np.random.default_rng(seed)
    repeats = np.flatnonzero(np.diff(places, prepend=-1) == 0)
    partners, gaps, classes = places.copy(), np.zeros(len(places)), table.y.codes
    for code in np.unique(classes[places[repeats]]):
        own = repeats[classes[places[repeats]] == code]
        members = np.flatnonzero(classes == code)
        if len(members) > 1:
            parents, which = np.unique(places[own], return_inverse=True)
            candidates = np.sort(random.permutation(members)[:MOST_CANDIDATES])
            count = min(neighbors, len(candidates) - 1)
            nearest = yield from _nearest(table, parents, candidates, count)
            partners[own] = nearest[which, random.integers(count, size=len(own))]
            gaps[own] = random.random(len(own))
    sentence = Text(
        "This makes up {count:row|rows}, each between a row and one of its nearest neighbours of "
        "the same class.",
        count=len(repeats),
    )
    names = tuple(column.name for column in table.inputs)
    return MadeUpRows.of(table, places, sentence, partners=partners, gaps=gaps, inputs=names)


def _nearest(table: Table, rows: Ints, candidates: Ints, count: int) -> Steps[Ints]:
    """Numbers count as shares of their range; a different label or a missing value counts 1."""
    nearest = np.empty((len(rows), count), np.int64)
    inputs = [column for column in table.inputs if column.varies]
    for part in chunks(len(rows), max(1, 2**24 // (len(candidates) * max(len(inputs), 16)))):
        squares = np.where(rows[part, None] == candidates, np.inf, 0.0)
        for column in inputs:
            width = column.span[1] - column.span[0]
            with np.errstate(all="ignore"):
                gaps = column.values[rows[part], None] - column.values[candidates]
                squares += gaps != 0 if column.labelled else np.fmin((gaps / width) ** 2, 1.0)
        nearest[part] = candidates[np.argpartition(squares, count - 1, axis=1)[:, :count]]
        yield Step(part.stop / len(rows))
    return nearest


class MadeUpRows(RowChoice):
    """Each row lies the share `gaps` of the way to its partner, and keeps its parent's id."""

    kind = "made-up-rows"
    partners: Ints
    gaps: Floats
    inputs: tuple[str, ...]

    @model_validator(mode="after")
    def _consistent(self) -> Self:
        if not self.places.shape == self.partners.shape == self.gaps.shape:
            raise ValueError("shapes")
        return self

    def apply(self, table: Table) -> Table:
        repeated = super().apply(table)
        if not np.array_equal(table.ids, self.ids):
            return repeated
        return repeated.put(*(self._between(table[n]) for n in self.inputs if n in table))

    def _between(self, column: Column) -> Column:
        own, other = column.values[self.places], column.values[self.partners]
        if column.labelled:
            values = np.where(self.gaps > 0.5, other, own)
        else:
            with np.errstate(all="ignore"):
                values = own + self.gaps * (other - own)
        return replace(column, values=np.where(np.isfinite(values), values, own))

    def working(self, table: Table, name: str) -> tuple[Report, tuple[Layer, ...]]:
        column, place = table[name], int(self.gaps.argmax()) if len(self.gaps) else 0
        if column.kind != "numeric" or name not in self.inputs or not self.gaps.any():
            return super().working(table, name)
        own, other = column.values[[self.places[place], self.partners[place]]].tolist()
        gap = float(self.gaps[place])
        sum_ = own, " + ", gap, " × (", other, " − ", own, ")"
        return (Formula(name, " = ", *sum_, " = ", own + gap * (other - own)),), ()

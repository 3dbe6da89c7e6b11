"""Encoded rows with one cell for each nominal column, however many labels it has.

A packed row holds its scaled numbers, then the *place* of each of its labels. A centre, which is
a mean of rows, holds the numbers and then each label's share, at that label's place.
"""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np

from algorithms.compute import pool
from algorithms.compute.distances import WORK, fill_distances, in_slices
from algorithms.compute.encoding import Encoder
from algorithms.compute.kernels import kernel
from algorithms.compute.pacing import paced
from algorithms.contract.steps import Steps
from algorithms.core.record import Floats, Ints
from algorithms.core.table import Table


@dataclass(frozen=True, eq=False)
class Packed:
    """`values` has a packed row in each row, of which the first `numbers` cells are numbers.
    A centre has `width` cells. Two different labels are a distance of 1 apart."""

    values: Floats
    numbers: int
    width: int

    @staticmethod
    def plain(points: Floats) -> Packed:
        """Points that are all numbers."""
        return Packed(points, points.shape[1], points.shape[1])

    def __len__(self) -> int:
        return len(self.values)

    @property
    def nominal_columns(self) -> int:
        return int(self.values.shape[1]) - self.numbers

    def take(self, rows: Ints | slice) -> Packed:
        return Packed(self.values[rows], self.numbers, self.width)

    def centres(self, rows: Ints) -> Floats:
        """Centres that stand on these rows, of shape (rows, width)."""
        return self.take(rows).sums(np.arange(len(rows)), np.ones(len(rows)), len(rows))

    def sums(self, groups: Ints, weights: Floats, count: int) -> Floats:
        """The weighted sum of each group's rows, of shape (count, width)."""
        sums = np.zeros((count, self.width))
        _add_rows(self.values, self.numbers, groups, np.array(weights), sums)
        return sums

    def lengths(self, moves: Floats) -> Floats:
        """How far each of these differences between centres reaches."""
        squares = np.square(moves)
        squares[:, self.numbers :] /= 2
        return np.asarray(np.sqrt(squares.sum(axis=1)))

    def label_terms(self, centres: Floats) -> Floats:
        """For each centre, its squared distance over the nominal columns from a row that has none
        of its labels. A row is nearer by the shares that the centre has of the row's labels."""
        return np.asarray((np.square(centres[:, self.numbers :]).sum(1) + self.nominal_columns) / 2)

    def squares(self, centres: Floats) -> Steps[Floats]:
        """Squared distances, of shape (rows, centres)."""
        result, parts = np.empty((len(self), len(centres))), self._parts(centres)
        cells = len(centres) * (self.numbers + 8 * self.nominal_columns)
        yield from in_slices(lambda rows: self._fill(rows, *parts, result[rows]), len(self), cells)
        return result

    def nearest(self, centres: Floats) -> Steps[tuple[Ints, Floats]]:
        """For each row, the nearest centre (the first of equals) and the squared distance."""
        places, least = np.empty(len(self), np.int64), np.empty(len(self))
        parts = self._parts(centres)

        def search(rows: slice) -> None:
            squares = np.empty((rows.stop - rows.start, len(centres)))
            self._fill(rows, *parts, squares)
            places[rows] = squares.argmin(axis=1)
            least[rows] = squares[np.arange(len(squares)), places[rows]]

        cells = len(centres) * (self.numbers + 8 * self.nominal_columns + 8)
        yield from in_slices(search, len(self), cells)
        return places, least

    def _parts(self, centres: Floats) -> tuple[Floats, Floats, Floats]:
        return centres[:, : self.numbers].copy(), centres.T.copy(), self.label_terms(centres)

    def _fill(self, rows: slice, heads: Floats, shares: Floats, terms: Floats, out: Floats) -> None:
        fill_distances(self.values[rows], heads, out)
        if self.nominal_columns:
            _add_labels(self.values[rows], self.numbers, shares, terms, out)


class Packing:
    """How an encoder's rows are packed. Unless `coded`, labels stay indicators, like numbers.

    A centre's cell c is the encoder's matrix column `order[c]`.
    """

    def __init__(self, encoder: Encoder, coded: bool = True) -> None:
        self.encoder = encoder
        self._coded = np.array([coded and column.labelled for column in encoder.columns], np.bool_)
        widths = [len(column.labels) if column.labelled else 1 for column in encoder.columns]
        shares = np.repeat(self._coded, widths)
        self.order: Ints = np.argsort(shares, kind="stable")
        self.numbers = encoder.width - int(shares.sum())
        self.nominal_columns = int(self._coded.sum())
        self.units: Floats = np.where(shares, encoder.spread, 1.0)[self.order]
        self._plain = encoder
        if self.nominal_columns:
            plain = [c for c, coded in zip(encoder.columns, self._coded, strict=True) if not coded]
            self._plain = encoder.changed(
                schema_table=encoder.schema_table.with_columns(plain),
                fill=encoder.fill[~self._coded],
                shift=encoder.shift[~shares],
                spread=encoder.spread[~shares],
            )

    def pack(self, table: Table) -> Steps[Packed]:
        columns = self.numbers + self.nominal_columns
        values = (
            np.empty((table.rows, columns)) if self.nominal_columns else self._plain.room(table)
        )
        # Slices stay in the cache while each column is written across them.
        slices = pool.chunks(table.rows, min(4096, WORK // (10 * columns) + 1))
        yield from paced(lambda rows: self.write(table, rows, values[rows]), slices)
        return self.of(values)

    def of(self, values: Floats) -> Packed:
        return Packed(values, self.numbers, self.encoder.width)

    def write(self, table: Table, rows: slice, out: Floats) -> None:
        """Pack some rows into `out`."""
        self._plain.write(table, rows, out[:, : self.numbers])
        start = self.numbers
        for cell, place in enumerate(np.flatnonzero(self._coded).tolist(), self.numbers):
            column = self.encoder.columns[place]
            codes = table[column.name].values[rows]
            out[:, cell] = np.where(np.isnan(codes), self.encoder.fill[place], codes) + start
            start += len(column.labels)

    def encoded(self, centres: Floats) -> Floats:
        """Centres, of shape (…, width), as the encoder would write them."""
        result = np.empty_like(centres)
        result[..., self.order] = centres / self.units
        return result

    def centres(self, encoded: Floats) -> Floats:
        """The inverse of `encoded`."""
        return np.ascontiguousarray(encoded[..., self.order] * self.units)


@kernel
def _add_rows(values: Floats, numbers: int, groups: Ints, weights: Floats, sums: Floats) -> None:
    for row in range(len(values)):
        for column in range(numbers):
            sums[groups[row], column] += weights[row] * values[row, column]
        for column in range(numbers, values.shape[1]):
            sums[groups[row], int(values[row, column])] += weights[row]


@kernel
def _add_labels(values: Floats, numbers: int, shares: Floats, terms: Floats, out: Floats) -> None:
    rest = np.empty(len(terms))
    for row in range(len(values)):
        for centre in range(len(terms)):
            rest[centre] = terms[centre]
        for column in range(numbers, values.shape[1]):
            place = int(values[row, column])
            for centre in range(len(terms)):
                rest[centre] -= shares[place, centre]
        for centre in range(len(terms)):
            out[row, centre] += max(rest[centre], 0.0)

"""Many columns of numbers that are mostly 0, such as words, held by their other cells alone."""

from __future__ import annotations

from functools import cached_property
from typing import Any, ClassVar, Self, TypeAlias

import numpy as np
from numpy.typing import NDArray
from pydantic import model_validator

from algorithms.core.record import Floats, Ints, Record

Matrix: TypeAlias = Any
"""One of SciPy's sparse arrays."""

MANY_COLUMNS = 256
"""Up to this many columns, being sparse saves too little to matter."""


class SparseBlock(Record):
    """Column c lists the cells `starts[c] : starts[c + 1]`. Each has its row in `places`, in
    ascending order, and its number in `values`. Any other cell is 0; a missing one is listed."""

    kind: ClassVar[str] = "sparse-block"
    rows: int
    starts: Ints
    places: NDArray[np.int32]
    values: Floats

    @model_validator(mode="after")
    def _consistent(self) -> Self:
        starts, places = self.starts, self.places
        if not (
            starts.dtype == np.int64
            and places.dtype == np.int32
            and self.values.dtype == np.float64
            and starts.ndim == places.ndim == 1
            and len(starts)
            and starts[0] == 0
            and (starts[-1],) == places.shape == self.values.shape
            and (starts[1:] >= starts[:-1]).all()
            and 0 <= places.min(initial=0) <= places.max(initial=0) < max(self.rows, 1) < 2**31
            and self.rows >= min(len(places), 1)
            and np.isin(np.flatnonzero(places[1:] <= places[:-1]) + 1, starts).all()
        ):
            raise ValueError("cells")
        return self

    @staticmethod
    def of(matrix: Matrix) -> SparseBlock:
        by_column = matrix.tocsc()
        by_column.sum_duplicates()
        return SparseBlock(
            rows=by_column.shape[0],
            starts=by_column.indptr.astype(np.int64),
            places=by_column.indices.astype(np.int32, copy=False),
            values=by_column.data.astype(np.float64, copy=False),
        )

    @property
    def width(self) -> int:
        return len(self.starts) - 1

    @property
    def by_column(self) -> Matrix:
        """SciPy's compressed columns, over the same cells."""
        from scipy.sparse import csc_array

        parts = self.values, self.places, self.starts.astype(np.int32)
        return csc_array(parts, (self.rows, self.width))

    @cached_property
    def _by_row(self) -> Matrix:
        return self.by_column.tocsr()

    def listed(self, place: int) -> tuple[NDArray[np.int32], Floats]:
        """The rows that a column lists, and their numbers."""
        cells = slice(self.starts[place], self.starts[place + 1])
        return self.places[cells], self.values[cells]

    def column(self, place: int) -> Floats:
        values, (rows, numbers) = np.zeros(self.rows), self.listed(place)
        values[rows] = numbers
        values.flags.writeable = False
        return values

    def take(self, rows: Ints | slice) -> SparseBlock:
        if isinstance(rows, slice):
            rows = np.arange(*rows.indices(self.rows))
        if not len(rows):
            starts = np.zeros(self.width + 1, np.int64)
            return SparseBlock(
                rows=0, starts=starts, places=np.zeros(0, np.int32), values=np.zeros(0)
            )
        return SparseBlock.of(self._by_row[rows])

    @cached_property
    def missing(self) -> Ints:
        """For each column, how many cells are missing."""
        return np.diff(np.searchsorted(np.flatnonzero(np.isnan(self.values)), self.starts))

    @cached_property
    def spans(self) -> tuple[Floats, Floats]:
        """Each column's least known value, and its greatest; NaN if there is none."""
        counts = np.diff(self.starts)
        low = np.where(counts < self.rows, 0.0, np.nan)
        high, some = low.copy(), np.flatnonzero(counts)
        low[some] = np.fmin(low[some], np.fmin.reduceat(self.values, self.starts[some]))
        high[some] = np.fmax(high[some], np.fmax.reduceat(self.values, self.starts[some]))
        return low, high

    @cached_property
    def packed(self) -> Floats:
        """For kernels. From `2 × starts[c] + c`: column c's count, its rows, then its numbers."""
        counts = np.diff(self.starts)
        heads = 2 * self.starts[:-1] + np.arange(self.width)
        at = np.arange(len(self.values)) + np.repeat(heads + 1 - self.starts[:-1], counts)
        packed = np.empty(2 * len(self.values) + self.width)
        packed[heads], packed[at] = counts, self.places
        packed[at + np.repeat(counts, counts)] = self.values
        return packed

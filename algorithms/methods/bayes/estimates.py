"""What naive Bayes counts and measures, and the probabilities that follow."""

from __future__ import annotations

from functools import cached_property, partial
from typing import Self

import numpy as np
from pydantic import model_validator

from algorithms.compute import pool
from algorithms.compute.linear.design_matrix import softmax
from algorithms.compute.pacing import paced
from algorithms.compute.sparse_columns import cell_owners, sparse_matrix
from algorithms.contract.models import Predictor
from algorithms.contract.steps import Step, Steps, finish
from algorithms.core.record import Floats, Ints
from algorithms.core.table import Column, Table
from algorithms.methods.bayes.kernels import posteriors, row_factors

_LEAST_SMOOTHING = 1e-6  # with less, a factor may be too small for the kernel's running product
# ln 0, kept finite: where every class has a factor of 0, those with the fewest still get the row.
_LOG_ZERO = -1e6


def line_count(column: Column) -> int:
    return len(column.labels) if column.labelled else 2


class Estimates(Predictor):
    """`estimates` has a column for each class. A nominal input adds a line of counts for each
    label and has the precision 0; a numeric one adds its means and deviations, in units of its
    precision, which keeps huge and tiny numbers in range."""

    schema_table: Table
    class_counts: Floats
    estimates: Floats
    precisions: Floats
    smoothing: float = 1.0

    @model_validator(mode="after")
    def _consistent(self) -> Self:
        classes, inputs = len(self.schema_table.y.labels), self.schema_table.inputs
        if (
            self.class_counts.shape != (classes,)
            or not 0 <= self.smoothing < np.inf
            or self.estimates.shape != (sum(map(line_count, inputs)), classes)
            or [not precision for precision in self.precisions] != [c.labelled for c in inputs]
        ):
            raise ValueError("shapes")
        return self

    @property
    def prior(self) -> Floats:
        return self.shares(self.class_counts)

    def shares(self, counts: Floats) -> Floats:
        """Smoothed counts as probabilities down each column; equal ones where it has no counts."""
        padded = counts + self.smoothing
        padded = padded + (padded.sum(axis=0) == 0)
        return np.asarray(padded / padded.sum(axis=0))

    def lines(self, place: int) -> Floats:
        """An input's counts by label, or its means and deviations in original units."""
        lines = self.estimates[self._starts[place] : self._starts[place + 1]]
        return lines * (self.precisions[place] or 1.0)

    def predict(self, table: Table) -> Floats:
        return finish(self.predicting(table))

    def predicting(self, table: Table) -> Steps[Floats]:
        columns = [table[column.name] for column in self.schema_table.inputs]
        if self.smoothing < _LEAST_SMOOTHING or any(c.block is not None for c in columns):
            return (yield from self._from_logarithms(columns, table.rows))
        x = table.matrix([column.name for column in columns])
        yield Step()
        work = partial(posteriors, self.prior, self._factor_table, self._starts, self._precisions)
        pieces = pool.chunks(table.rows, 1 + 200_000 // (x.shape[1] * len(self.prior) + 1))
        return np.concatenate((yield from paced(work, [x[rows] for rows in pieces] or [x])))

    def _from_logarithms(self, columns: list[Column], rows: int) -> Steps[Floats]:
        """Every row starts from the factors of a row of zeros, and its listed cells amend them."""
        by_row, everywhere = sparse_matrix(columns, rows).tocsr(), np.arange(len(columns))
        occurs = np.diff(self._starts) > 0  # a column without labels has no factor for 0
        of_zero = self._logarithms(everywhere, np.where(occurs, 0.0, np.nan))
        logs = np.tile(_ln(self.prior, -np.inf) + of_zero.sum(axis=0), (rows, 1))
        owners = cell_owners(by_row)
        for some in pool.chunks(by_row.nnz, 1 + 400_000 // len(self.prior)):
            places = by_row.indices[some]
            changes = self._logarithms(places, by_row.data[some]) - of_zero[places]
            np.add.at(logs, owners[some], changes)
            yield Step(some.stop / by_row.nnz)
        return softmax(logs)

    def _logarithms(self, places: Ints, values: Floats) -> Floats:
        """For cells of the inputs at these places, each class's log factor; 0 if one is missing."""
        parts = self._factor_table, self._starts[places], self._precisions[places]
        return np.asarray(np.nan_to_num(_ln(row_factors(*parts, values.copy()), _LOG_ZERO)))

    def factors(self, row: Table) -> Floats:
        """For one row, each input's factor for each class; NaN where its cell is missing."""
        x = row.matrix([column.name for column in self.schema_table.inputs])[0]
        return row_factors(self._factor_table, self._starts, self._precisions, x)

    def size(self) -> int:
        return self.estimates.size + len(self.class_counts)

    @cached_property
    def _starts(self) -> Ints:
        return np.cumsum([0, *map(line_count, self.schema_table.inputs)])

    @cached_property
    def _precisions(self) -> Floats:
        return np.array(self.precisions, np.float64)

    @cached_property
    def _factor_table(self) -> Floats:
        """`estimates`, with counts turned into probabilities."""
        table = np.array(self.estimates, np.float64, order="C")
        for place in np.flatnonzero(self.precisions == 0):
            counts = table[self._starts[place] : self._starts[place + 1]]
            counts[:] = self.shares(counts)
        return table


def _ln(values: Floats, of_zero: float) -> Floats:
    return np.asarray(np.log(values, out=np.full_like(values, of_zero), where=values != 0))

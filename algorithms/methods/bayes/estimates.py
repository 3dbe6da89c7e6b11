"""What naive Bayes counts and measures, and the probabilities that follow."""

from __future__ import annotations

from functools import cached_property, partial
from typing import Self

import numpy as np
from pydantic import model_validator

from algorithms.compute import pool
from algorithms.compute.pacing import paced
from algorithms.contract.models import Predictor
from algorithms.contract.steps import Step, Steps, finish
from algorithms.core.record import Floats, Ints
from algorithms.core.table import Column, Table
from algorithms.methods.bayes.kernels import posteriors, row_factors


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

    @model_validator(mode="after")
    def _consistent(self) -> Self:
        classes, inputs = len(self.schema_table.y.labels), self.schema_table.inputs
        if (
            self.class_counts.shape != (classes,)
            or self.estimates.shape != (sum(map(line_count, inputs)), classes)
            or [not precision for precision in self.precisions] != [c.labelled for c in inputs]
        ):
            raise ValueError("shapes")
        return self

    @property
    def prior(self) -> Floats:
        return np.asarray((self.class_counts + 1) / (self.class_counts + 1).sum())

    def lines(self, place: int) -> Floats:
        """An input's counts by label, or its means and deviations in original units."""
        lines = self.estimates[self._starts[place] : self._starts[place + 1]]
        return lines * (self.precisions[place] or 1.0)

    def predict(self, table: Table) -> Floats:
        return finish(self.predicting(table))

    def predicting(self, table: Table) -> Steps[Floats]:
        x = table.matrix([column.name for column in self.schema_table.inputs])
        yield Step()
        work = partial(posteriors, self.prior, self._factor_table, self._starts, self._precisions)
        pieces = pool.chunks(table.rows, 1 + 200_000 // (x.shape[1] * len(self.prior) + 1))
        return np.concatenate((yield from paced(work, [x[rows] for rows in pieces] or [x])))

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
            counts += 1
            counts /= counts.sum(axis=0)
        return table

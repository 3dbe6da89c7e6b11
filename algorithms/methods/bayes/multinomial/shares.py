"""What multinomial Bayes counts, and the probabilities that follow."""

from __future__ import annotations

from collections.abc import Sequence
from functools import cached_property
from typing import Self

import numpy as np
from pydantic import model_validator

from algorithms.compute.linear.design_matrix import softmax
from algorithms.compute.sparse_columns import sparse_matrix, with_cells
from algorithms.contract.models import Predictor
from algorithms.core.record import Floats, Ints
from algorithms.core.sparse import Matrix
from algorithms.core.table import Column, Table


def word_names(inputs: Sequence[Column]) -> list[str]:
    """The numbers, and then each label of each nominal input."""
    labels = [f"{column.name}={label}" for column in inputs for label in column.labels]
    return [*(column.name for column in inputs if not column.labelled), *labels]


def word_counts(inputs: Sequence[Column], rows: int) -> Matrix:
    """Rows × words, in the order of `word_names`. A missing or negative count is 0."""
    from scipy.sparse import csc_array, hstack

    numbers = sparse_matrix([column for column in inputs if not column.labelled], rows)
    if not 0 <= numbers.data.min(initial=0) <= numbers.data.max(initial=0) <= 1e150:
        numbers = with_cells(numbers, np.minimum(np.fmax(numbers.data, 0.0), 1e150))
    parts = [numbers]
    for column in (column for column in inputs if column.labelled):
        known = np.flatnonzero(column.codes >= 0)
        cells = np.ones(len(known)), (known, column.codes[known])
        parts.append(csc_array(cells, (rows, len(column.labels))))
    return parts[0] if len(parts) == 1 else hstack(parts, "csc")


class WordShares(Predictor):
    """`totals` is classes × words: how often each class used each word."""

    schema_table: Table
    class_counts: Floats
    totals: Floats
    smoothing: float

    @model_validator(mode="after")
    def _consistent(self) -> Self:
        classes = len(self.schema_table.y.labels)
        if self.class_counts.shape != (classes,) or self.totals.shape != (classes, len(self.words)):
            raise ValueError("shapes")
        return self

    @cached_property
    def words(self) -> list[str]:
        return word_names(self.schema_table.inputs)

    @property
    def labels(self) -> tuple[str, ...]:
        return self.schema_table.y.labels

    @property
    def prior(self) -> Floats:
        return np.asarray((self.class_counts + 1) / (self.class_counts + 1).sum())

    @cached_property
    def logs(self) -> Floats:
        """Classes × words: ln P(word | class)."""
        smoothed = self.totals + self.smoothing
        return np.asarray(np.log(smoothed) - np.log(smoothed.sum(axis=1, keepdims=True)))

    def counts(self, table: Table) -> Matrix:
        return word_counts([table[column.name] for column in self.schema_table.inputs], table.rows)

    def document(self, row: Table) -> tuple[Ints, Floats]:
        """The words that one row holds, and their counts."""
        counts = self.counts(row).toarray()[0]
        return np.flatnonzero(counts), counts[counts > 0]

    def predict(self, table: Table) -> Floats:
        return softmax(np.log(self.prior) + self.counts(table) @ self.logs.T)

    def used(self, table: Table) -> tuple[str, ...]:
        return tuple(column.name for column in self.schema_table.inputs)

    def size(self) -> int:
        return self.totals.size + len(self.class_counts)

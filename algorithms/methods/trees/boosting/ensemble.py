"""What boosting leaves behind, and the sums that it predicts by."""

from __future__ import annotations

from typing import ClassVar, Self

import numpy as np
from pydantic import model_validator

from algorithms.contract.models import Predictor
from algorithms.core.record import Floats, Record
from algorithms.core.table import Column, Table
from algorithms.methods.trees.binning.features import Feature, binned
from algorithms.methods.trees.binning.kernels import Bytes
from algorithms.methods.trees.boosting import losses
from algorithms.methods.trees.boosting.trees import Trees


class Stopping(Record):
    """A trial run that `learned` from some of the `rows`. `losses[n]` is the mean loss of the
    others after n rounds, and is least after `best`."""

    kind: ClassVar[str] = "boosting-stop"
    losses: Floats
    best: int
    learned: int
    rows: int

    @model_validator(mode="after")
    def _consistent(self) -> Self:
        if self.losses.ndim != 1 or not 0 < self.best < len(self.losses) or self.learned < 1:
            raise ValueError("losses")
        return self

    @property
    def rounds(self) -> int:
        """More rows bear more rounds."""
        return round(self.best * self.rows / self.learned)


class Ensemble(Predictor):
    """`schema_table` has the columns that `features` number, then the target. A row's score for
    each outcome is its `start` plus a step from each of the outcome's trees."""

    schema_table: Table
    features: tuple[Feature, ...]
    start: Floats
    trees: Trees
    rate: float
    penalty: float
    seed: int
    stopping: Stopping | None = None

    @model_validator(mode="after")
    def _matching(self) -> Self:
        schema = self.schema_table
        if len(schema.columns) < 2 or schema.target != schema.columns[-1].name:
            raise ValueError("schema")
        outcomes = self.classes if self.classes > 2 else 1
        if self.start.shape != (outcomes,) or self.start.dtype != np.float64:
            raise ValueError("start")
        if self.trees.feature.max() >= len(self.features) or self.trees.count % outcomes:
            raise ValueError("trees")
        for feature in self.features:
            if feature.column >= len(self.names):
                raise ValueError("features")
            shape = outcomes if feature.ranked else 1, len(self.column(feature).labels) + 1
            if feature.of_label is not None and feature.of_label.shape != shape:
                raise ValueError("labels")
        return self

    @property
    def names(self) -> tuple[str, ...]:
        return self.schema_table.names[:-1]

    @property
    def classes(self) -> int:
        """0 for a number."""
        return len(self.schema_table.y.labels)

    @property
    def rounds(self) -> int:
        return self.trees.count // len(self.start)

    def column(self, feature: Feature) -> Column:
        return self.schema_table.columns[feature.column]

    def bins(self, table: Table) -> Bytes:
        """Layers × features × rows. Outcome k reads the layer k % layers."""
        return binned(self.features, [table[name] for name in self.names], len(self.start))

    def scores(self, bins: Bytes, rounds: int | None = None) -> Floats:
        """Outcomes × rows, after so many rounds or after them all."""
        scores = np.repeat(self.start[:, None], bins.shape[2], axis=1)
        count = self.trees.count if rounds is None else rounds * len(self.start)
        self.trees.add(range(count), bins, scores)
        return scores

    def predict(self, table: Table) -> Floats:
        return losses.answers(self.scores(self.bins(table)), self.classes)

    def importance(self) -> Floats:
        """Each column's share of the gain of all splits."""
        columns = np.array([feature.column for feature in self.features])[self.trees.feature]
        gains = np.bincount(columns, self.trees.gains(self.penalty), len(self.names))
        return np.asarray(gains / (gains.sum() or 1.0))

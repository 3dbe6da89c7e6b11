"""The fitted neighbours, with their pictures and facts."""

from __future__ import annotations

from itertools import pairwise
from typing import Any

import numpy as np

from algorithms.contract.models import Predictor
from algorithms.contract.steps import WHOLE, Steps, aside
from algorithms.contract.views import View
from algorithms.core.record import Floats
from algorithms.core.table import Table
from algorithms.methods.neighbors import views
from algorithms.methods.neighbors.instances import Instances, keeping_gaps, scaled_rows
from algorithms.report.blocks import Report


class Neighbours(Instances):
    """`training` holds the unscaled rows if, as in WEKA, test rows are to widen the ranges."""

    kind = "neighbours"
    training: Table | None = None

    def testing(self, table: Table) -> Steps[Floats]:
        """Each test row widens the ranges for itself and for the rows after it."""
        if self.training is None or not table.rows:
            return (yield from self.predicting(table))
        inputs, nominal = self.training.inputs, self.stored.nominal
        x = np.clip(table.matrix([column.name for column in inputs]), -1e150, 1e150)
        spans = np.array([column.span for column in inputs]).reshape(-1, 2)
        lows = np.where(nominal, 0.0, np.fmin.accumulate(np.vstack([spans[:, 0], x]))[1:])
        highs = np.where(nominal, 1.0, np.fmax.accumulate(np.vstack([spans[:, 1], x]))[1:])
        lows, ranges = np.nan_to_num(lows), np.nan_to_num(highs - lows)
        widened = ((lows[1:] != lows[:-1]) | (ranges[1:] != ranges[:-1])).any(axis=1)
        edges, parts = [0, *(np.flatnonzero(widened) + 1).tolist(), table.rows], []
        for (first, end), stage in zip(pairwise(edges), WHOLE.split(len(edges) - 1), strict=True):
            scaler = keeping_gaps(self.schema_table, self.scale, lows[first], ranges[first])
            points = yield from aside(scaled_rows(scaler, self.metric, self.training))
            model = self.changed(lows=lows[first], ranges=ranges[first], columns=points.T.copy())
            parts.append((yield from stage.run(model.predicting(table.take(slice(first, end))))))
        return np.concatenate(parts)

    def unsmoothed(self) -> Predictor:
        return self.changed(smoothed=False)

    def size(self) -> int:
        return len(self.targets)

    def facts(self) -> dict[str, Any]:
        text = f"Instance-based learner using {self.k} nearest neighbour(s)"
        return {"k": self.k, "rows": len(self.targets), "text": text}

    def views(self, table: Table) -> tuple[View, ...]:
        return views.views(self, table)

    def explain_row(self, row: Table, table: Table) -> Report:
        return views.explain_row(self, row, table.labelled_rows())

"""k nearest neighbours (Aha, Kibler and Albert 1991), with WEKA's distance and its rule for ties.

Departure: numbers are scaled by the training rows' ranges alone. WEKA lets each test row widen
them, so that its prediction for a row depends on the rows before it.
"""

from __future__ import annotations

from functools import cached_property, partial
from typing import Any, Literal, Self

import numpy as np
from pydantic import model_validator

from algorithms.compute import pool
from algorithms.compute.random_numbers import spread_sample
from algorithms.contract.methods import Learner, Objection
from algorithms.contract.models import Predictor
from algorithms.contract.steps import Step, Steps
from algorithms.contract.views import Entry, View
from algorithms.core.record import Bools, Floats, Ints, setting
from algorithms.core.table import Table
from algorithms.core.text import N_, Problem, Text
from algorithms.evaluation.baseline import learnable_rows
from algorithms.methods.neighbors import kernels
from algorithms.methods.neighbors import views as working
from algorithms.plots.scatter import axis_picks
from algorithms.report.blocks import Report

MAX_ROWS = 250_000
_EXAMPLES = 6


class NearestNeighbours(Learner):
    kind = "knn"
    title = N_("k nearest neighbours")
    about = N_(
        "Keeps every training row, and lets the k rows most like a new one vote on its class or "
        "average its number."
    )
    source = "Aha, Kibler and Albert (1991), Instance-based learning algorithms"
    order = 21
    regresses = True

    k: int = setting(
        3,
        N_("Neighbours (k)"),
        help=N_("Few neighbours follow every quirk of the data; many smooth it over."),
        ge=1,
        le=MAX_ROWS,
    )
    weighting: Literal["equal", "distance"] = setting(
        "equal",
        N_("Votes"),
        choices={"equal": N_("All equal"), "distance": N_("Nearer rows count more")},
    )

    def objections(self, table: Table) -> tuple[Objection, ...]:
        if table.rows > MAX_ROWS:
            reason = Text(
                "Nearest neighbours compares every pair of rows, so it takes at most {limit} "
                "rows. Sample the rows first.",
                limit=MAX_ROWS,
            )
            return (Objection(reason),)
        return super().objections(table)

    def fit(self, table: Table) -> Steps[Neighbours]:
        table = learnable_rows(table)
        spans = []
        for column in table.inputs:
            spans.append((0.0, 1.0) if column.labelled else column.span)
            yield Step(0.0)
        for column, (low, high) in zip(table.inputs, spans, strict=True):
            if high - low > 1e300 or np.isinf(low):
                raise Problem("{name} holds values too large to compute with.", name=column.name)
        lows, highs = np.nan_to_num(np.array(spans).reshape(-1, 2).T)
        notices = []
        if self.k > table.rows:
            notices.append(
                Text("k is more than the {rows} training rows, so all vote.", rows=table.rows)
            )
        model = Neighbours(
            schema_table=table.with_columns([*table.inputs, table.y]).schema(),
            k=min(self.k, table.rows),
            by_distance=self.weighting == "distance",
            lows=lows,
            ranges=highs - lows,
            columns=_scaled(table, table, lows, highs - lows),
            targets=table.y.values,
            row_weights=table.weights,
            notices=tuple(notices),
        )
        yield Step(1.0, partial(working.explain_scaling, model, table))
        for place in spread_sample(table.rows, _EXAMPLES if table.rows > 1 else 0):
            yield Step(1.0, partial(working.explain_search, model, table, int(place)))
            yield Step(1.0, partial(working.explain_vote, model, table, int(place)))
        return model


class Neighbours(Predictor):
    """`columns` holds the scaled training rows, an input in each line, so that distances to many
    rows are computed at once and yet add up in the order of the columns, which decides ties."""

    kind = "neighbours"
    schema_table: Table
    k: int
    by_distance: bool
    lows: Floats
    ranges: Floats
    columns: Floats
    targets: Floats
    row_weights: Floats

    @model_validator(mode="after")
    def _consistent(self) -> Self:
        inputs, target = len(self.schema_table.inputs), self.schema_table.y
        if (
            not self.lows.shape == self.ranges.shape == (inputs,)
            or not self.columns.shape == (inputs, *self.targets.shape)
            or not self.targets.shape == self.row_weights.shape == (self.targets.size,)
            or not 1 <= self.k <= len(self.targets)
            or (target.labelled and not np.isin(self.targets, range(len(target.labels))).all())
        ):
            raise ValueError("shapes")
        return self

    def scaled(self, table: Table) -> Floats:
        """A row of `table` in each line."""
        return _scaled(self.schema_table, table, self.lows, self.ranges).T.copy()

    def predict(self, table: Table) -> Floats:
        return np.concatenate(pool.each(self._vote, self._pieces(table)))

    def predicting(self, table: Table) -> Steps[Floats]:
        return np.concatenate((yield from pool.stepping(self._vote, self._pieces(table))))

    def nearest(self, row: Table, without: int | None = None) -> tuple[Ints, Floats]:
        """Where the rows that vote on `row` stand, nearest first, and their distances."""
        squares = kernels.squared_distances(self._kernel_columns, self.nominal, self.scaled(row))[0]
        order = np.argsort(squares, kind="stable")
        order = order[order != without]
        order = order[squares[order] <= squares[order[: self.k]].max(initial=0.0)]
        return order, np.sqrt(squares[order])

    def votes(self, places: Ints, distances: Floats) -> Floats:
        weights = self.row_weights[places]
        return weights / (distances + kernels.SOFTENING) if self.by_distance else weights

    def size(self) -> int:
        return len(self.targets)

    def facts(self) -> dict[str, Any]:
        text = f"Instance-based learner using {self.k} nearest neighbour(s)"
        return {"k": self.k, "rows": len(self.targets), "text": text}

    def views(self, table: Table) -> tuple[View, ...]:
        options = (*axis_picks(table), Entry("number", Text("Row")))
        build = partial(working.neighbourhood, self, table)
        return (View("model", Text("Model"), build, options, explain=working.explain_model),)

    def explain_row(self, row: Table, table: Table) -> Report:
        return working.explain_row(self, row, table.labelled_rows())

    @cached_property
    def nominal(self) -> Bools:
        return np.array([column.labelled for column in self.schema_table.inputs], np.bool_)

    @cached_property
    def _kernel_columns(self) -> Floats:
        return np.require(self.columns, np.float64, ["C", "W"])

    def _pieces(self, table: Table) -> list[Floats]:
        x = self.scaled(table)
        size = max(kernels.TILE, 100_000_000 // (self.columns.size + 8 * len(self.targets)))
        return [x[rows] for rows in pool.chunks(table.rows, min(size, 4096))] or [x]

    def _vote(self, x: Floats) -> Floats:
        known = np.array(self.targets, np.float64), np.array(self.row_weights, np.float64)
        classes = len(self.schema_table.y.labels)
        columns = self._kernel_columns
        return kernels.vote(columns, self.nominal, x, *known, classes, self.k, self.by_distance)


def _scaled(schema: Table, table: Table, lows: Floats, ranges: Floats) -> Floats:
    """An input in each line. A column that never varied in training is 0 wherever it is known."""
    values = np.array([table[column.name].values for column in schema.inputs])
    values = values.reshape(len(lows), table.rows)
    with np.errstate(over="ignore"):
        values -= lows[:, None]
        values /= np.where(ranges > 0, ranges, 1.0)[:, None]
    np.clip(values, -1e100, 1e100, out=values)
    values[ranges == 0] *= 0.0
    return values

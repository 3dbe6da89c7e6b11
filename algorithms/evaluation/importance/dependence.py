"""Partial dependence (Friedman, 2001): the mean prediction as one input alone is changed."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from algorithms.compute.random_numbers import spread_sample
from algorithms.contract.models import Predictor
from algorithms.contract.steps import WHOLE, Steps, aside
from algorithms.core.record import Floats
from algorithms.core.table import Column, Table
from algorithms.core.text import Text
from algorithms.evaluation.importance.inputs import Input, most_related
from algorithms.evaluation.measures import scorable
from algorithms.pipeline.fitted import Fitted
from algorithms.report.blocks import Beside, Report
from algorithms.report.chart import Axis, Chart, Layer, Line, Points

MOST_ROWS = 200
_POINTS = 25
_LABELS = 15
_COMPARED, _STRONGEST = 24, 4
_ROWS_DRAWN = 40


@dataclass(frozen=True)
class Curve:
    """`said` is rows × the values in `grid`, and `mean` its weighted mean over the rows. `shares`
    tells how common each value is."""

    column: Column
    grid: Floats
    shares: Floats
    said: Floats
    mean: Floats

    @property
    def strength(self) -> float:
        return float(self.shares @ np.abs(self.mean - self.shares @ self.mean))


def curve(fitted: Fitted, varied: Input, rows: Table, code: int) -> Steps[Curve | None]:
    """None for an input with no known value."""
    assert isinstance(fitted.model, Predictor)
    own = fitted.table.with_columns(fitted.table[name] for name in varied.columns)
    own = own.take(spread_sample(own.rows, 100_000))
    column = varied.column(own, fitted.table)
    if varied.labels and column.missing:  # the label that has no indicator
        labels = (*column.labels, "…")
        column = Column(
            column.name, np.nan_to_num(column.values, nan=len(labels) - 1), "nominal", labels
        )
    known = np.flatnonzero(np.isfinite(column.values))
    if not len(known):
        return None
    grid, firsts, counts = np.unique(column.values[known], return_index=True, return_counts=True)
    if column.labelled:
        chosen = np.sort(np.argsort(-counts, kind="stable")[:_LABELS])
    elif len(grid) > _POINTS:
        marks = np.linspace(0.02, 0.98, _POINTS) * len(known)
        chosen = np.searchsorted(np.cumsum(counts), marks)
        if chosen[0] == chosen[-1]:  # nearly all rows hold one value
            chosen = np.linspace(0, len(grid) - 1, _POINTS).astype(np.int64)
        chosen, counts = np.unique(chosen), np.diff(np.cumsum(counts)[np.unique(chosen)], prepend=0)
    else:
        chosen = np.arange(len(grid))
    counts = counts if len(counts) == len(chosen) else counts[chosen]
    # Each value is copied from a row that holds it, which sets all the indicators of a label.
    values = own.take(np.tile(known[firsts[chosen]], rows.rows))
    changed = rows.take(np.repeat(np.arange(rows.rows), len(chosen))).put(*values.columns)
    said = (yield from fitted.model.predicting(changed))[:, code].reshape(rows.rows, -1)
    mean = np.average(said, axis=0, weights=rows.weights)
    return Curve(column, grid[chosen], counts / counts.sum(), said, mean)


def averaged_rows(fitted: Fitted) -> Table:
    known = np.flatnonzero(scorable(fitted.table))
    rows = fitted.table.take(known[spread_sample(len(known), MOST_ROWS)])
    return replace(rows.put(rows.y.changed(values=np.full(rows.rows, np.nan))), units=None)


def dependence_report(
    fitted: Fitted, inputs: Sequence[Input], column: int, each_row: bool, label: int = 0
) -> Steps[Report]:
    """`column` counts the inputs from 1, and 0 asks for the strongest."""
    assert isinstance(fitted.model, Predictor)
    rows, tried = averaged_rows(fitted), list(inputs[column - 1 : column])
    if not column:
        said = yield from aside(fitted.model.predicting(rows))
        tried = most_related(inputs, rows, said[:, [label]], _COMPARED)
    curves = []
    for varied, turn in zip(tried, WHOLE.split(len(tried)), strict=True):
        if found := (yield from turn.quietly(curve(fitted, varied, rows, label))):
            curves.append(found)
    if not curves:
        return (Text("There is no known value to try."),)
    curves = sorted(curves, key=lambda each: -each.strength)[:_STRONGEST]
    target = fitted.table.y
    up = Axis(Text("predicted {target}", target=target.name), dates=target.kind == "date")
    if target.labelled:
        up = Axis(Text("probability of {label}", label=target.labels[label]))
    drawn = [each.said[:_ROWS_DRAWN].ravel() if each_row else each.mean for each in curves]
    low, high = min(map(np.min, drawn)), max(map(np.max, drawn))
    low, high = (
        min(low, *(c.mean.min() for c in curves)),
        max(high, *(c.mean.max() for c in curves)),
    )
    margin = 0.06 * (high - low) or 0.05 * max(abs(high), 1.0)
    up = replace(up, limits=(float(low - margin), float(high + margin)))
    sentence = Text(
        "The mean prediction for {rows} training rows, when one input is changed and the others "
        "stay as they are.",
        rows=rows.rows,
    )
    return Beside([_chart(each, up, each_row) for each in curves]), sentence


def _chart(found: Curve, answer: Axis, each_row: bool) -> Chart:
    """Labels run down the side, where there is room to read them, and no line joins them."""
    column = found.column
    grid = np.arange(float(len(found.grid))) if column.labelled else found.grid
    said = np.pad(found.said[:_ROWS_DRAWN], ((0, 0), (0, 1)), constant_values=np.nan)
    values = np.tile(np.append(grid, np.nan), len(said))
    layers: list[Layer]
    if column.labelled:
        labels = [column.labels[int(code)] for code in found.grid]
        side = Axis("", labels, (-0.5, len(grid) - 0.5), reverse=True)
        layers = [Line(said.ravel(), values, -1, thin=True), Points(found.mean, grid)]
        return Chart(column.name, answer, side, layers[not each_row :])
    layers = [Line(values, said.ravel(), -1, thin=True), Line(grid, found.mean, markers=True)]
    return Chart(column.name, Axis.of(column), answer, layers[not each_row :])


def about_dependence() -> Report:
    return (
        Text(
            "Every row is given the same value of one input, and the predictions are averaged. "
            "Doing so for each value draws the curve. A flat curve means that, on average, the "
            "model does not heed that input."
        ),
        Text(
            "The curve describes the model, not a cause. Where inputs go together, it also asks "
            "about rows that could never occur."
        ),
    )

"""The scatter of a table's rows on two of its columns, which many pictures start from."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from algorithms.compute.random_numbers import spread_sample
from algorithms.contract.views import Pick
from algorithms.core.record import Floats
from algorithms.core.table import Column, Table
from algorithms.core.text import Label, Text
from algorithms.report.chart import Axis, Chart, Layer, Points

_JITTER = 0.3


def plottable(table: Table) -> tuple[Column, ...]:
    """The columns offered as axes."""
    return table.inputs or table.columns


def telling_pair(table: Table) -> tuple[int, int]:
    """Two places in `plottable`: numbers before labels, and those that best part the classes."""
    columns = plottable(table)[:100]
    rows = spread_sample(table.rows, 2000)
    scores = [
        (not column.labelled) + _parting(column.values[rows], table.classes, rows)
        for column in columns
    ]
    best = sorted(np.argsort(-np.round(scores, 9), kind="stable")[:2].tolist())
    return best[0], best[-1]


def axis_picks(table: Table) -> tuple[Pick, Pick]:
    """View options `x` and `y`, which index `plottable`."""
    names = [column.name for column in plottable(table)]
    x, y = telling_pair(table)
    return Pick("x", Text("X"), names, x), Pick("y", Text("Y"), names, y)


def positions(column: Column, table: Table, axis: int) -> Floats:
    """Where rows stand on an axis. Labels are jittered by row id, so a row never moves."""
    if not column.labelled:
        return column.values
    step = (0.7548776662, 0.5698402910)[axis]  # these spread pairs evenly over a square
    jitter: Floats = _JITTER * (2 * (table.ids * step % 1.0) - 1)
    return column.values + jitter


def row_points(table: Table, x: Floats, y: Floats) -> Points:
    """A point for each row, coloured by the target."""
    points = Points(x, y, table.ids)
    if table.classes is not None:
        return replace(points, groups=table.classes.codes, names=table.classes.labels)
    if table.target is not None and not table.y.labelled:
        return replace(points, values=table.y.values, name=table.target)
    return points


def column_points(table: Table, x: Column, y: Column) -> Points:
    return row_points(table, positions(x, table, 0), positions(y, table, 1))


def scatter(title: Label, x: Column, y: Column, layers: Sequence[Layer]) -> Chart:
    return Chart(title, Axis.of(x), Axis.of(y), layers)


def _parting(values: Floats, classes: Column | None, rows: np.ndarray) -> float:
    """The share of a column's variance that lies between classes; -2 for a constant column."""
    known = np.isfinite(values)
    if not known.any() or values[known].min() == values[known].max():
        return -2.0
    if classes is None:
        return 0.0
    scaled = values[known] / np.abs(values[known]).max()
    scaled -= scaled.mean()
    codes = np.fmax(classes.values[rows][known], -1).astype(np.int64) + 1
    between = np.bincount(codes, scaled) ** 2 / np.maximum(np.bincount(codes), 1)
    return float(between.sum() / max(scaled @ scaled, 1e-300))

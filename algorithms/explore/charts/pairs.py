"""The matrix of scatters of all pairs among a few columns."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from algorithms.compute.moments import magnitude
from algorithms.compute.random_numbers import spread_sample
from algorithms.core.record import Floats
from algorithms.core.table import Column, Table
from algorithms.core.text import Text
from algorithms.plots.scatter import (
    plottable,
    positions,
    row_points,
)
from algorithms.report.blocks import Reply, Report
from algorithms.report.chart import Axis, Chart, Labels, Line

SCATTER = Text("Scatter")
MATRIX_COLUMNS = 6
MATRIX_ROWS = 2000


def all_pairs(table: Table, x: Column, y: Column) -> Report:
    """The two columns, with a few of the inputs that follow the first."""
    offered = {*plottable(table), x, y}
    columns = [column for column in table.columns if column in offered]
    return (_matrix(table, columns, columns.index(x), columns.index(y)),)


def _matrix(table: Table, columns: Sequence[Column], x: int, y: int) -> Chart:
    """One chart with a unit square for each pair, so that one selection links them all."""
    following = [(x + step) % len(columns) for step in range(len(columns))]
    following.sort(key=lambda place: columns[place].labelled)
    offered = [x, y, *(place for place in following if columns[place] is not table.classes)]
    places = sorted(list(dict.fromkeys(offered))[:MATRIX_COLUMNS])
    if len(places) < 2:
        places = list(range(len(columns)))
    names, count = [columns[place].name for place in places], len(places)
    rows = spread_sample(table.rows, MATRIX_ROWS)
    sample = table.with_columns(c for c in table.columns if c.name in (*names, table.target)).take(
        rows
    )
    across = [_unit(positions(sample[name], sample, 0)) for name in names]
    up = [_unit(positions(sample[name], sample, 1)) for name in names]
    pairs = [(a, b) for a in range(count) for b in range(count) if a != b]
    points = row_points(
        sample.take(np.tile(np.arange(sample.rows), len(pairs))),
        np.concatenate([a + across[a] for a, _ in pairs]),
        np.concatenate([count - 1 - b + up[b] for _, b in pairs]),
    )
    borders = np.repeat(np.arange(count + 1) - 0.5, 3)
    ends = np.tile([-0.5, count - 0.5, np.nan], count + 1)
    diagonal = np.arange(count, dtype=np.float64)
    if sample.rows < table.rows:
        caption = Text(
            "{shown} of {count} columns, and a sample of {rows} rows. Click a square to open it.",
            shown=count,
            count=len(columns),
            rows=sample.rows,
        )
    else:
        caption = Text(
            "{shown} of {count} columns. Click a square to open it.",
            shown=count,
            count=len(columns),
        )

    def opened(at_x: float, at_y: float) -> Reply:
        a, b = round(at_x), count - 1 - round(at_y)
        inside = a != b and 0 <= a < count and 0 <= b < count
        if not inside:
            return Reply()
        across, up = (table.names.index(names[place]) for place in (a, b))
        return Reply(options={"x": across, "y": up + 1, "show": SCATTER})

    axis = Axis(limits=(-0.5, count - 0.5), hidden=True)
    layers = (
        Line(np.append(borders, ends), np.append(ends, borders), group=-1, thin=True),
        replace(points, style="small"),
        Labels(diagonal, count - 1 - diagonal, names),
    )
    return Chart(Text("All pairs"), axis, axis, layers, caption, on_click=opened)


def _unit(values: Floats) -> Floats:
    """From −0.44 to 0.44."""
    finite = values[np.isfinite(values)]
    if not len(finite):
        return np.full(len(values), np.nan)
    unit = magnitude(finite)
    low, high = finite.min() / unit, finite.max() / unit
    return np.asarray(0.88 * (values / unit - (low + high) / 2) / (high - low or 1.0))

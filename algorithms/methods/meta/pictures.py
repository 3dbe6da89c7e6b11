"""Rows drawn as large as they count, and members by their errors."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from algorithms.core.record import Bools, Floats
from algorithms.core.table import Column, Table
from algorithms.core.text import Label, Text
from algorithms.methods.meta.committee import error_title
from algorithms.plots.scatter import column_points, plottable, scatter, telling_pair
from algorithms.report.chart import Axis, Bars, Chart, Layer, Points, marked


def row_scatter(
    title: Label,
    table: Table,
    weights: Floats,
    wrong: Bools | None = None,
    pair: tuple[int, int] | None = None,
    ringed: Text | None = None,
) -> Chart:
    """A point's area is its weight, and a row with none is a cross. `wrong` rows are ringed,
    under the name `ringed` if that is given. `pair` chooses two of the `plottable` columns."""
    x, y = (plottable(table)[place] for place in pair or telling_pair(table))
    if x is y and x is not table.y:
        y = table.y
    points, absent = column_points(table, x, y), weights == 0
    sizes = np.sqrt(weights / weights.mean()) if weights.any() else weights
    layers: list[Layer] = [replace(points, x=np.where(absent, np.nan, points.x), sizes=sizes)]
    if absent.any():
        place = points.x[absent], points.y[absent], table.ids[absent]
        layers.insert(0, Points(*place, groups=-1, name=Text("left out"), style="cross"))
    if wrong is not None and wrong.any():
        rings = marked(points, wrong, ringed or Text("wrong"))
        layers.append(replace(rings, sizes=np.maximum(0.35 + 0.65 * sizes[wrong], 0.6)))
    return scatter(title, x, y, layers)


def errors_chart(
    title: Label, target: Column, names: Sequence[Label], errors: Sequence[float]
) -> Chart:
    bars = Bars(np.arange(float(len(errors))), np.array(errors), horizontal=True)
    return Chart(title, Axis(error_title(target)), Axis("", names, reverse=True), (bars,))

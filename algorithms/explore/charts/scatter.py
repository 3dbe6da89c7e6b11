"""A point for each row, with a colour, a size and a label from other columns, and a trend."""

from __future__ import annotations

import math
from dataclasses import replace

import numpy as np

from algorithms.compute.random_numbers import spread_sample
from algorithms.core.record import Floats
from algorithms.core.table import Column, Table
from algorithms.core.text import Label, Text, format_number
from algorithms.explore.charts.groups import caption, counted, groups_of, known, left_out, shown
from algorithms.explore.correlation import worked
from algorithms.plots.scatter import positions, scatter
from algorithms.report.blocks import Report
from algorithms.report.chart import Labels, Layer, Line, Points

NO_TREND, ONE_TREND, TREND_BY_COLOUR = range(3)
MOST_COLOURS, MOST_SIZED, MOST_LABELLED = 12, 3_000, 2_000
_SMALLEST, _LARGEST = 0.4, 3.0


def scatter_chart(
    table: Table,
    x: Column,
    y: Column,
    colour: Column | None = None,
    size: Column | None = None,
    labels: Column | None = None,
    trend: int = NO_TREND,
) -> Report:
    weights = counted(table, x, y)
    notes = list(left_out(table, weights))
    across = np.where(weights > 0, positions(x, table, 0), np.nan)
    points = _coloured(Points(across, positions(y, table, 1), table.ids), colour, weights)
    if x.labelled or y.labelled:
        notes.append(Text("Points are spread a little around their label."))
    layers: list[Layer] = []
    if trend:
        lines, told = _trends(x, y, points, weights, by_colour=trend == TREND_BY_COLOUR)
        layers, notes = [*lines], [*told, *notes]
    if labels is not None:
        layers.append(_labels(points, labels, size))
    if size is not None:
        points = _sized(points, size)
        low, high = (format_number(end) for end in size.span)
        notes.append(
            Text("Size shows {name}, from {low} to {high}.", name=size.name, low=low, high=high)
        )
        if len(points.x) < table.rows:
            notes.append(Text("A sample of {rows} rows is drawn.", rows=len(points.x)))
    chart = scatter(Text("{y} against {x}", x=x.name, y=y.name), x, y, [points, *layers])
    return (replace(chart, caption=caption(*notes)),)


def _coloured(points: Points, colour: Column | None, weights: Floats) -> Points:
    if colour is None:
        return points
    if not colour.labelled:
        return replace(points, values=colour.values, name=colour.name)
    if len(colour.labels) <= MOST_COLOURS:  # a class keeps the colour that it has elsewhere
        return replace(points, groups=colour.codes, names=colour.labels)
    drawn = shown(groups_of(colour), weights, most=MOST_COLOURS)
    names = drawn.names[:MOST_COLOURS]
    return replace(points, groups=np.where(drawn.codes < len(names), drawn.codes, -1), names=names)


def _sized(points: Points, size: Column) -> Points:
    """Areas in proportion to the values. Many points are drawn as pixels, so a sample is taken."""
    rows = spread_sample(len(points.x), MOST_SIZED)
    values = np.where(known(size), size.values, np.nan)[rows]
    values = np.nan_to_num(values - np.fmin.reduce(values, initial=0.0))
    sizes = np.maximum(_LARGEST * np.sqrt(values / (values.max() or 1.0)), _SMALLEST)
    order = np.argsort(-sizes, kind="stable")  # so that the small lie on top
    rows = rows[order]
    return replace(
        points,
        x=points.x[rows],
        y=points.y[rows],
        ids=None if points.ids is None else points.ids[rows],
        groups=np.broadcast_to(points.groups, points.x.shape)[rows],
        values=None if points.values is None else points.values[rows],
        sizes=sizes[order],
    )


def _labels(points: Points, labels: Column, size: Column | None) -> Labels:
    """Labels that would overlap give way to those of rows further from the middle."""
    drawn = np.isfinite(points.x) & ~np.isnan(labels.values)
    rows = np.flatnonzero(drawn)
    if size is not None:
        sample = spread_sample(len(drawn), MOST_SIZED)
        rows = sample[drawn[sample]]
    distances = np.zeros(len(rows))
    for values in (points.x[rows], points.y[rows]) if len(rows) else ():
        distances += ((values - values.mean()) / (values.std() or 1.0)) ** 2
    rows = rows[np.argsort(-distances)[:MOST_LABELLED]]
    texts = [labels.show(value)[:40] for value in labels.values[rows]]
    return Labels(points.x[rows], points.y[rows], texts, beside=True)


def _trends(
    x: Column, y: Column, points: Points, weights: Floats, *, by_colour: bool
) -> tuple[list[Line], list[Text]]:
    """Least-squares lines, each over the range of its own rows."""
    parts: list[tuple[int | None, Label | None, Floats]] = [(None, None, weights)]
    if by_colour and points.names:
        parts = [(n, name, weights * (points.groups == n)) for n, name in enumerate(points.names)]
    lines, told = [], []
    for group, name, shares in parts:
        fit = worked(x.values, y.values, shares, "pearson")
        if not math.isfinite(fit.value):
            continue
        slope = fit.value * fit.norms[1] / fit.norms[0]
        ends = np.array([fit.x.min(), fit.x.max()])
        lines.append(Line(ends + fit.centres[0], slope * ends + fit.centres[1], group))
        facts = {"x": x.name, "y": y.name, "r": fit.value, "slope": slope}
        if name is not None:
            told.append(Text("{group}: r = {r:.2f}.", group=name, r=fit.value))
        elif x.kind == "date" and y.kind != "date":
            facts["slope"] = slope * 86_400
            told.append(
                Text("Along the line, {y} changes by {slope} a day (r = {r:.2f}).", **facts)
            )
        elif y.kind != "date":
            told.append(
                Text(
                    "Along the line, {y} changes by {slope} for each 1 of {x} (r = {r:.2f}).",
                    **facts,
                )
            )
    return lines, told if lines else [Text("There is no trend, since a column does not vary.")]

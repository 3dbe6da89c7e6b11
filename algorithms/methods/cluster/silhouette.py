"""Silhouettes (Rousseeuw, 1987): how much nearer a row is to its own cluster than to the next.

They need every pair of rows, so a large table is sampled. Row weights play no part.
"""

from __future__ import annotations

import math

import numpy as np

from algorithms.compute.encoding import Encoder
from algorithms.compute.random_numbers import spread_sample
from algorithms.compute.space.metric import Metric
from algorithms.contract.steps import Steps
from algorithms.core.record import Floats, Ints
from algorithms.core.table import Table
from algorithms.core.text import Text
from algorithms.evaluation.views.clusters import cluster_names
from algorithms.plots.distances import row_name
from algorithms.report.blocks import Notice, Reply, Report
from algorithms.report.chart import Axis, Bars, Chart, Guide
from algorithms.report.formula import Formula, Fraction

SAMPLE = 2000


def affordable_rows(width: int, at_most: int = SAMPLE) -> int:
    return min(at_most, max(200, at_most * 10 // math.isqrt(width)))


def own_and_next(distances: Floats, labels: Ints) -> tuple[Floats, Floats]:
    """Each row's mean distance to the others of its cluster, and to the nearest other cluster.
    For a row alone in its cluster the two are made equal, so that it scores 0."""
    _, labels, sizes = np.unique(labels, return_inverse=True, return_counts=True)
    sums = distances @ (labels[:, None] == np.arange(len(sizes)))
    rows = np.arange(len(labels))
    own = sums[rows, labels] / np.maximum(sizes[labels] - 1, 1)
    sums[rows, labels] = np.inf
    other = (sums / sizes).min(axis=1)
    return np.where(sizes[labels] > 1, own, other), other


def scores(own: Floats, other: Floats) -> Floats:
    return (other - own) / np.maximum(np.maximum(own, other), 1e-300)


def plot(encoder: Encoder, metric: Metric, table: Table, labels: Ints, count: int) -> Steps[Report]:
    clustered = np.flatnonzero((labels >= 0) & (table.weights > 0))
    rows = clustered[spread_sample(len(clustered), affordable_rows(metric.columns(encoder)))]
    labels, ids = labels[rows], table.ids[rows]
    if len(np.unique(labels)) < 2:
        return (Notice(Text("A silhouette needs at least two clusters.")),)
    points = yield from metric.points(encoder, table.take(rows))
    distances = yield from metric.between(encoder, points, points)
    own, other = own_and_next(distances, labels)
    widths = scores(own, other)
    order = np.lexsort((-widths, labels))
    gaps = np.cumsum(np.diff(labels[order], prepend=labels.min()) > 0)
    places = np.arange(len(rows)) + gaps * max(len(rows) / 50, 1.0)

    def pick(x: float, y: float) -> Reply:
        row = order[np.abs(places - y).argmin()]
        working = Fraction((other[row], " − ", own[row]), max(own[row], other[row]))
        sentence = Text(
            "Row {row} is on average {own} from its own cluster and {other} from the next.",
            row=row_name(table, rows[row]),
            own=own[row],
            other=other[row],
        )
        formula = Formula("s = ", working, " = ", widths[row])
        return Reply((sentence, formula, encoder.statement()), ids[row : row + 1])

    caption = Text("Each bar is a row. Click one to select it and see its arithmetic.")
    if len(rows) < len(clustered):
        caption = Text(
            "Scored on a sample of {shown} of {rows} rows.", shown=len(rows), rows=len(clustered)
        )
    mean = float(widths.mean())
    names = cluster_names(count)
    chart = Chart(
        Text("Mean silhouette {mean:.3f}", mean=mean),
        Axis(Text("Silhouette"), limits=(min(float(widths.min()), 0.0) - 0.05, 1.0)),
        Axis(reverse=True, hidden=True),
        [
            Bars(places, widths[order], 1.0, labels[order], names, horizontal=True),
            Guide("x", mean, Text("mean")),
        ],
        caption,
        on_click=pick,
    )
    return (chart,)


def explain() -> Report:
    return (
        Text(
            "For each row, a is its mean distance to its own cluster and b to the nearest other. "
            "Near 1 it is well placed; below 0 it is nearer to the other cluster."
        ),
        Formula("s = ", Fraction("b − a", "max(a, b)")),
    )

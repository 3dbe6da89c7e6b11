"""A column's rows counted into bars, and the chart of them."""

from __future__ import annotations

import math
from dataclasses import dataclass

import numpy as np

from algorithms.core.record import Floats, Ints
from algorithms.core.table import Column, Table
from algorithms.core.text import Label, Text
from algorithms.report.chart import Axis, Bars, Chart, Layer

MOST_LABELS = 30
MOST_STACKED = 40
_DRAWABLE = 1e300


@dataclass(frozen=True, eq=False)
class Histogram:
    """`places` gives each row's bar, or -1. Bars stand at `first`, `first + width`, and so on."""

    places: Ints
    count: int
    first: float
    width: float
    axis: Axis

    @property
    def positions(self) -> Floats:
        return self.first + self.width * np.arange(self.count, dtype=np.float64)

    def heights(self, weights: Floats, classes: Column | None = None) -> Floats:
        """A value for each bar; with classes, a row for each and a last for rows without one."""
        if classes is None:
            return np.bincount(self.places + 1, weights, self.count + 1)[1:].astype(np.float64)
        groups = len(classes.labels) + 1
        cells = np.fmin(classes.values, groups - 1).astype(np.int64) * (self.count + 1)
        counts = np.bincount(cells + self.places + 1, weights, groups * (self.count + 1))
        return counts.reshape(groups, -1)[:, 1:].astype(np.float64)

    def bar_at(self, x: float) -> int | None:
        place = (x - self.first) / self.width + 0.5
        return int(place) if 0 <= place < self.count else None


def histogram(column: Column, bars: int | None = None) -> Histogram:
    """About `bars` bars of a round width, or a bar for each label."""
    if column.labelled:
        return _of_labels(column)
    values = column.values
    low, high = column.span
    if not -_DRAWABLE < low <= high < _DRAWABLE:
        values = np.where(np.abs(values) < _DRAWABLE, values, np.nan)
        low, high = Column("", values).span
    if math.isnan(low):
        return Histogram(np.full(len(values), -1), 1, 0.0, 1.0, Axis.of(column))
    wanted = bars or int(np.clip(1.5 * math.sqrt(len(values)), 6, 30))
    width = _round_width(max((high - low) / wanted, abs(high) * 1e-9, 1e-300))
    if low == high:
        width = max(1.0, abs(low) / 10)
        start = low - width / 2
    elif width <= 1 and not np.any(values - np.floor(values) > 0):
        width, start = 1.0, low - 0.5
    else:
        width = 2.0 if width == 2.5 else width  # whole numbers would fall two and three to a bar
        start = math.floor(low / width) * width
    # The nudge keeps 0.3 in the bar that starts at 3 × 0.1.
    places = np.fmax((values - start) / width + 1e-9, -1.0).astype(np.int64)
    return Histogram(places, int(places.max()) + 1, start + width / 2, width, Axis.of(column))


def histogram_chart(
    title: Label, counted: Histogram, table: Table, *extra: Layer, legend: bool = True
) -> Chart:
    """The bars, stacked by class where the table has a few."""
    classes = table.classes
    width = counted.width * (0.8 if counted.axis.ticks is not None else 1.0)
    layers: list[Layer] = []
    if classes is None or not 0 < len(classes.labels) <= MOST_STACKED:
        layers.append(Bars(counted.positions, counted.heights(table.weights), width))
    else:
        heights = counted.heights(table.weights, classes)
        if heights[-1].any():  # rows without a class show in grey above the stack
            layers.append(Bars(counted.positions, heights.sum(axis=0), width, groups=-1))
        names = classes.labels if legend else ()
        layers.append(Bars(counted.positions, heights[:-1], width, names=names))
    return Chart(title, counted.axis, Axis(Text("Rows"), whole=True), (*layers, *extra))


def _of_labels(column: Column) -> Histogram:
    codes, count = column.codes, len(column.labels)
    if count <= MOST_LABELS:
        return Histogram(codes, max(count, 1), 0.0, 1.0, Axis(column.name, column.labels or ("",)))
    sizes = np.bincount(codes + 1, minlength=count + 1)[1:]
    commonest = np.sort(np.argsort(-sizes, kind="stable")[: MOST_LABELS - 1])
    places = np.full(count + 1, MOST_LABELS - 1)
    places[commonest], places[-1] = np.arange(len(commonest)), -1
    ticks: list[Label] = [column.labels[code] for code in commonest]
    ticks.append(Text("{count} others", count=count - len(commonest)))
    return Histogram(places[codes], MOST_LABELS, 0.0, 1.0, Axis(column.name, ticks))


def _round_width(rough: float) -> float:
    power = 10.0 ** math.floor(math.log10(rough))
    return next(step * power for step in (1, 2, 2.5, 5, 10) if step * power >= rough * 0.85)

"""A linear classifier drawn in the plane of two of its inputs."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from algorithms.compute.encoding import Encoder
from algorithms.compute.random_numbers import spread_sample
from algorithms.core.record import Floats, Ints
from algorithms.core.table import Table
from algorithms.core.text import Label, Text
from algorithms.methods.linear.terms import net_inputs
from algorithms.plots.scatter import row_points
from algorithms.report.chart import Axis, Chart, Field, Layer, Line, Points

ROWS_DRAWN = 2000
_SIDE = 160
_LINES = 10


@dataclass(frozen=True, eq=False)
class Plane:
    """Rows in the units that the weights see. `shown` are places in a bias-first weight vector,
    and rows that are not `linked` stay out of the shared selection."""

    encoder: Encoder
    table: Table
    classes: Ints
    shown: Ints
    linked: bool = True

    @cached_property
    def sample(self) -> Table:
        at_most = min(ROWS_DRAWN, 2_000_000 // max(self.encoder.width, 1))
        return self.table.take(spread_sample(self.table.rows, at_most))

    @cached_property
    def x(self) -> Floats:
        return self.encoder.encode(self.sample)

    def chart(
        self,
        title: Label,
        weights: Floats,
        before: Floats | None = None,
        row: Table | None = None,
        lines: bool = True,
    ) -> Chart:
        """The regions of `weights`, the lines where a net input is 0, and a ring around `row`.
        One set of weights speaks for the second of two classes; otherwise each class has one."""
        across, up = self._positions(self.x, self.sample.ids)
        (left, right), (bottom, top) = _padded(across), _padded(up)
        box = left, right, bottom, top
        layers: list[Layer] = [self._regions(weights, box)]
        if before is not None:
            layers += [replace(line, dashed=True, thin=True) for line in self._lines(before, box)]
        if lines:
            layers += self._lines(weights, box)
        points = row_points(self.sample, across, up)
        layers.append(points if self.linked else replace(points, ids=None))
        if row is not None:
            at = self._positions(self.encoder.encode(row), row.ids)
            layers.append(Points(*at, name=Text("row {row}", row=row.ids[0]), style="ring"))
        first, second = self._inputs
        x_axis, y_axis = self._axis(first, (left, right)), self._axis(second, (bottom, top))
        return Chart(title, x_axis, y_axis, layers, self._caption(), width=1.5)

    @property
    def _inputs(self) -> list[int]:
        """The matrix columns along the two axes; -1 where the model has too few."""
        return [*(int(place) - 1 for place in self.shown if place), -1, -1][:2]

    def _positions(self, x: Floats, ids: Ints) -> tuple[Floats, Floats]:
        indicators = [c.labelled for c in self.encoder.columns for _ in c.labels or (0,)]
        places = []
        for column, step in zip(self._inputs, (0.7548776662, 0.5698402910), strict=True):
            jitter = 0.3 * (ids * step % 1.0 - 0.5)
            places.append(jitter if column < 0 else x[:, column] + indicators[column] * jitter)
        return places[0], places[1]

    def _axis(self, column: int, limits: tuple[float, float]) -> Axis:
        if column < 0:
            return Axis(limits=limits, hidden=True)
        name = self.encoder.names[column]
        scaled = self.encoder.spread[column] != 1 or self.encoder.shift[column] != 0
        return Axis(Text("{name} (standardised)", name=name) if scaled else name, limits=limits)

    def _caption(self) -> Text | None:
        sliced, sampled = self.encoder.width > 2, self.sample.rows < self.table.rows
        if sliced and sampled:
            return Text(
                "A slice, with the other inputs at their means. {rows} sampled rows.",
                rows=self.sample.rows,
            )
        if sliced:
            return Text("A slice, with the other inputs at their means.")
        return Text("{count} sampled rows", count=self.sample.rows) if sampled else None

    def _flattened(self, weights: Floats) -> Floats:
        """Each set of weights as a bias and two slopes, the other inputs at their means."""
        means = self.x.mean(axis=0)
        flat = np.zeros((len(weights), 3))
        for axis, column in enumerate(self._inputs, 1):
            if column >= 0:
                means[column], flat[:, axis] = 0.0, weights[:, column + 1]
        flat[:, 0] = net_inputs(weights, means[None])[0]
        return flat / (np.abs(flat).max() or 1.0)

    def _regions(self, weights: Floats, box: tuple[float, float, float, float]) -> Field:
        side = _SIDE if len(weights) <= 100 else 40
        middles = (np.arange(side) + 0.5) / side
        xs, ys = box[0] + middles * (box[1] - box[0]), box[2] + middles * (box[3] - box[2])
        grid = np.column_stack([axis.ravel() for axis in np.meshgrid(xs, ys)])
        nets = net_inputs(self._flattened(weights), grid)
        two = len(weights) < len(self.classes)
        winners = (nets[:, 0] >= 0).astype(np.int64) if two else nets.argmax(axis=1)
        return Field(self.classes[winners].reshape(side, side), box, np.full((side, side), 0.6))

    def _lines(self, weights: Floats, box: tuple[float, float, float, float]) -> Sequence[Line]:
        groups = [None] if len(weights) == 1 else self.classes[:_LINES].tolist()
        corners = np.array([box[place] for place in (0, 2, 1, 2, 1, 3, 0, 3, 0, 2)]).reshape(5, 2)
        lines = []
        for nets, group in zip(
            net_inputs(self._flattened(weights), corners).T, groups, strict=False
        ):
            sides = np.flatnonzero(np.diff(nets >= 0))
            along = nets[sides] / (nets[sides] - nets[sides + 1])
            ends = corners[sides] + along[:, None] * (corners[sides + 1] - corners[sides])
            if len(ends):
                lines.append(Line(ends[:, 0], ends[:, 1], group))
        return lines


def _padded(values: Floats) -> tuple[float, float]:
    low, high = float(values.min()), float(values.max())
    margin = 0.08 * (high - low) or max(1.0, abs(low))
    return low - margin, high + margin

"""A linear classifier among its rows: in the plane of its inputs, or along its net inputs."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from algorithms.compute.encoding import Encoder
from algorithms.compute.linear.design_matrix import net_inputs, softmax
from algorithms.compute.random_numbers import spread_sample
from algorithms.core.record import Floats, Ints
from algorithms.core.table import Table
from algorithms.core.text import Label, Text
from algorithms.plots.scatter import row_points
from algorithms.report.chart import Axis, Chart, Field, Guide, Layer, Line, Points

ROWS_DRAWN = 2000
_SIDE = 160
_LINES = 10


@dataclass(frozen=True, eq=False)
class Plane:
    """Rows in the units that the weights see. Those not `linked` stay out of the shared selection.

    Weights have the bias first. One set of them speaks for the second of two `classes`; otherwise
    each class has a set. A slice through more than two inputs would put rows on the wrong side of
    the line, so those are drawn along their net inputs instead.
    """

    encoder: Encoder
    table: Table
    classes: Ints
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
        log_odds: bool = False,
    ) -> Chart:
        """The rows as `weights` part them, the lines of `before` dashed, and a ring around `row`.
        `log_odds` says that the net inputs are those of a logistic regression."""
        across, up = self._positions(self.x, self.sample, weights)
        if self.encoder.width <= 2:
            chart = self._inputs_chart(weights, before, (*_padded(across), *_padded(up)), log_odds)
        elif len(weights) == 1:
            chart = self._net_input_chart(across, log_odds)
        else:
            ends = np.array(_padded(np.append(across, up)))
            line = Line(ends, ends, None, Text("rows below this line are right"))
            axes = Axis(Text("Sum for the row's own class")), Axis(Text("Highest other sum"))
            chart = Chart("", *axes, (line,))
        points = row_points(self.sample, across, up)
        layers = [*chart.layers, points if self.linked else replace(points, ids=None)]
        if row is not None:
            at = self._positions(self.encoder.encode(row), row, weights)
            layers.append(Points(*at, name=Text("row {row}", row=row.ids[0]), style="ring"))
        sampled = Text("{count} sampled rows", count=self.sample.rows)
        caption = sampled if self.sample.rows < self.table.rows else None
        return replace(chart, title=title, layers=layers, caption=caption, width=1.5)

    def _positions(self, x: Floats, rows: Table, weights: Floats) -> tuple[Floats, Floats]:
        jitter = 0.3 * (rows.ids * np.array([[0.7548776662], [0.5698402910]]) % 1.0 - 0.5)
        if self.encoder.width <= 2:
            indicators = [c.labelled for c in self.encoder.columns for _ in c.labels or (0,)]
            for column, indicator in enumerate(indicators):
                jitter[column] = x[:, column] + indicator * jitter[column]
            return jitter[0], jitter[1]
        nets, own = net_inputs(weights, x), rows.y.codes[:, None] == self.classes
        if len(weights) == 1:
            return nets[:, 0], own[:, -1] + 0.6 * jitter[1]
        return (nets * own).sum(axis=1), np.where(own, -np.inf, nets).max(axis=1)

    def _net_input_chart(self, nets: Floats, log_odds: bool) -> Chart:
        labels = [self.table.y.labels[code] for code in self.classes]
        ends = _padded(np.append(nets, [-1.0, 1.0] if log_odds else 0.0))
        if not log_odds:
            axes = Axis(Text("Net input z"), limits=ends), Axis(self.table.y.name, labels)
            return Chart("", *axes, (Guide("x", 0.0),))
        z = np.union1d(np.linspace(*ends, 100), np.clip(np.linspace(-6, 6, 60), *ends))
        curve = Line(z, softmax(np.column_stack([0 * z, z]))[:, 1], None)
        return Chart(
            "",
            Axis(Text("Log-odds of {label}", label=labels[-1]), limits=ends),
            Axis(Text("Probability of {label}", label=labels[-1])),
            (Guide("x", 0.0), curve),
        )

    def _inputs_chart(
        self,
        weights: Floats,
        before: Floats | None,
        box: tuple[float, float, float, float],
        log_odds: bool,
    ) -> Chart:
        layers: list[Layer] = [self._regions(weights, box)]
        if before is not None:
            layers += [replace(line, dashed=True, thin=True) for line in self._lines(before, box)]
        if len(weights) == 1 or not log_odds:
            layers += self._lines(weights, box)
        return Chart("", self._axis(0, box[:2]), self._axis(1, box[2:]), layers)

    def _axis(self, column: int, limits: tuple[float, float]) -> Axis:
        if column >= self.encoder.width:
            return Axis(limits=limits, hidden=True)
        name = self.encoder.names[column]
        scaled = self.encoder.spread[column] != 1 or self.encoder.shift[column] != 0
        return Axis(Text("{name} (standardised)", name=name) if scaled else name, limits=limits)

    def _regions(self, weights: Floats, box: tuple[float, float, float, float]) -> Field:
        side = _SIDE if len(weights) <= 100 else 40
        middles = (np.arange(side) + 0.5) / side
        xs, ys = box[0] + middles * (box[1] - box[0]), box[2] + middles * (box[3] - box[2])
        grid = np.column_stack([axis.ravel() for axis in np.meshgrid(xs, ys)])
        nets = net_inputs(_two_slopes(weights), grid)
        two = len(weights) < len(self.classes)
        winners = (nets[:, 0] >= 0).astype(np.int64) if two else nets.argmax(axis=1)
        return Field(self.classes[winners].reshape(side, side), box, np.full((side, side), 0.6))

    def _lines(self, weights: Floats, box: tuple[float, float, float, float]) -> Sequence[Line]:
        groups = [None] if len(weights) == 1 else self.classes[:_LINES].tolist()
        corners = np.array([box[place] for place in (0, 2, 1, 2, 1, 3, 0, 3, 0, 2)]).reshape(5, 2)
        lines = []
        for nets, group in zip(net_inputs(_two_slopes(weights), corners).T, groups, strict=False):
            sides = np.flatnonzero(np.diff(nets >= 0))
            along = nets[sides] / (nets[sides] - nets[sides + 1])
            ends = corners[sides] + along[:, None] * (corners[sides + 1] - corners[sides])
            if len(ends):
                lines.append(Line(ends[:, 0], ends[:, 1], group))
        return lines


def _two_slopes(weights: Floats) -> Floats:
    """Each set as a bias and exactly two slopes, on a scale that cannot overflow."""
    return np.pad(weights, ((0, 0), (0, 3 - weights.shape[1]))) / (np.abs(weights).max() or 1.0)


def _padded(values: Floats) -> tuple[float, float]:
    low, high = float(values.min()), float(values.max())
    margin = 0.08 * (high - low) or max(1.0, abs(low))
    return low - margin, high + margin

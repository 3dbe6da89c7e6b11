"""The pictures of OPTICS: the reachability plot, beside the rows."""

from __future__ import annotations

from dataclasses import dataclass, replace
from functools import partial

import numpy as np

from algorithms.compute.distances import (
    weighted_rows,
)
from algorithms.contract.steps import Steps, finish
from algorithms.contract.views import View
from algorithms.core.record import Ints
from algorithms.core.table import Table
from algorithms.core.text import Text
from algorithms.methods.cluster.optics.kernels import Walk
from algorithms.methods.cluster.partition import Partition
from algorithms.methods.cluster.plane import Planes
from algorithms.plots.distances import (
    row_name,
)
from algorithms.report.blocks import Beside, Reply, Report
from algorithms.report.chart import Axis, Bars, Chart, Handle
from algorithms.report.formula import Formula

_BARS = 1500
_NAMED_UP_TO = 30


def reachability_plot(walk: Walk, table: Table, labels: Ints, shown: int | None = None) -> Chart:
    """A bar for each of the first `shown` rows in the order, coloured by `labels`. In a long table
    a bar is the highest of a stretch of rows. The first row's, which is infinite, is cut off."""
    heights, rows = walk.reachability[walk.order], len(walk.order)
    top = 1.1 * float(heights[1:].max(initial=0.0)) or 1.0
    size = -(-rows // _BARS)
    starts = np.arange(0, rows if shown is None else shown, size)
    tallest = np.minimum(np.maximum.reduceat(heights[:shown], starts), top)
    names = [row_name(table, row) for row in walk.order] if rows <= _NAMED_UP_TO else None
    width = 0.8 if names else float(size)
    bars = Bars(
        starts.astype(np.float64) + (size - 1) / 2, tallest, width, labels[walk.order[starts]]
    )
    across = Axis(Text("Rows, in the order visited"), names, (-1.0, float(rows)), whole=True)
    return Chart(
        Text("Reachability plot"), across, Axis(Text("Reachability"), limits=(0.0, top)), [bars]
    )


def reachability_working(walk: Walk, table: Table, row: int, distance: float) -> Report:
    """`distance` is from the row to the one that it was reached from."""
    name, source = row_name(table, row), int(walk.source[row])
    if source < 0:
        sentence = Text(
            "The walk starts at row {row}, which has no reachability. Its core distance is the "
            "radius that holds enough rows for a core.",
            row=name,
        )
        return sentence, Formula(Text("core distance"), " = ", walk.core[row])
    sentence = Text(
        "Row {row} is the easiest to reach of the rows not yet visited, from row {source}. Its "
        "reachability is their distance, or the core distance of row {source} if that is larger.",
        row=name,
        source=row_name(table, source),
    )
    larger = " = max(", distance, ", ", walk.core[source], ") = "
    return sentence, Formula(Text("reachability"), *larger, walk.reachability[row])


@dataclass(frozen=True, eq=False)
class OpticsViews:
    """`labels` are the clusters of the rows that have weight."""

    model: Partition
    planes: Planes
    walk: Walk
    labels: Ints
    radius: float | None

    def views(self) -> tuple[View, ...]:
        picks = self.planes.picks()
        return (
            View("clusters", Text("Clusters"), self._clusters, picks, explain=self._explain),
            View(
                "reachability", Text("Reachability"), lambda: (self._plot(),), explain=self._explain
            ),
        )

    def _clusters(self, x: int, y: int) -> Steps[Report]:
        model, table = self.model, self.planes.table
        plane = yield from self.planes.plane(x, y)
        rows = plane.chart(Text("Clusters"), [plane.rows(model.assignments, model.count)])
        pictures = Beside([replace(rows, width=1.0), self._plot()])
        return pictures, model.size_grid(table)

    def _plot(self) -> Chart:
        table = weighted_rows(self.planes.table)
        chart = reachability_plot(self.walk, table, self.labels)
        assert chart.y.limits is not None
        top = chart.y.limits[1]

        def cut(x: float, y: float) -> Reply:
            return Reply(settings={"extraction": "cut", "eps": float(f"{max(y, top / 1000):.3g}")})

        line = Handle(None, top / 1.05, cut, Text("Cut"))
        if self.radius is not None:
            line = Handle(None, self.radius, cut, Text("ε = {radius}", radius=self.radius))
        return replace(
            chart,
            y=replace(chart.y, limits=(0.0, max(top, 1.1 * (self.radius or 0.0)))),
            layers=[*chart.layers, line],
            caption=Text("Each valley is a cluster. Drag the line to cut elsewhere."),
            on_click=partial(self._select, table),
        )

    def _select(self, table: Table, x: float, y: float) -> Reply:
        encoder, metric = self.model.encoder, self.model.metric
        row = int(self.walk.order[int(np.clip(round(x), 0, table.rows - 1))])
        points = finish(metric.points(encoder, table.take(np.array([row, self.walk.source[row]]))))
        distance = float(finish(metric.between(encoder, points, points))[0, 1])
        return Reply(
            reachability_working(self.walk, table, row, distance), table.ids[row : row + 1]
        )

    def _explain(self) -> Report:
        larger = " = max(d(p, o), ", Text("core distance"), "(p))"
        return (
            Text(
                "The walk always goes on to the row o that is easiest to reach from a visited row "
                "p. Inside a dense region the steps are short, and a high bar is a jump to the "
                "next region. Grey rows are noise. Click a bar to see its arithmetic."
            ),
            Formula(Text("reachability"), "(o)", *larger),
            self.model.encoder.statement(),
        )

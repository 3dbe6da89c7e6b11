"""The pictures of a hierarchical clustering. A large dendrogram shows only its last merges."""

from __future__ import annotations

from dataclasses import replace

import numpy as np

from algorithms.compute.distances import (
    weighted_rows,
)
from algorithms.contract.steps import Steps
from algorithms.contract.views import Slider, View
from algorithms.core.record import Bools, Floats
from algorithms.core.table import Table
from algorithms.core.text import Text
from algorithms.methods.cluster.hierarchical.kernels import Merges
from algorithms.methods.cluster.partition import Partition
from algorithms.methods.cluster.plane import Planes
from algorithms.plots.distances import (
    row_name,
)
from algorithms.report.blocks import Beside, Reply, Report
from algorithms.report.chart import Axis, Chart, Handle, Layer, Line
from algorithms.report.formula import Formula

BRANCHES = 40
_NUMBERED_UP_TO = 30
_NAMED_UP_TO = 150
_COLOURS_UP_TO = 100


class Drawing:
    """Where the nodes stand when the tree is opened down to so many branches."""

    def __init__(self, merges: Merges, leaves: Table, branches: int) -> None:
        self.merges, self.leaves = merges, leaves
        self.ends = merges.tops(min(branches, merges.leaves))
        self.shown = np.arange(merges.leaves - len(self.ends), merges.leaves - 1)
        self.x, self.y = np.zeros((2, len(merges.sizes)))
        self.x[self.ends] = np.arange(len(self.ends))
        for merge in self.shown.tolist():
            self.x[merges.leaves + merge] = self.x[merges.pairs[merge]].mean()
        self.y[merges.leaves + self.shown] = merges.heights[self.shown]

    def brackets(self, which: Bools) -> tuple[Floats, Floats]:
        """The line of some of the merges on show."""
        left, right = self.merges.pairs[self.shown[which]].T
        top, gap = self.merges.heights[self.shown[which]], np.full(len(left), np.nan)
        x = np.stack([self.x[left], self.x[left], self.x[right], self.x[right], gap], axis=1)
        return x.ravel(), np.stack([self.y[left], top, top, self.y[right], gap], axis=1).ravel()

    def cut_at(self, k: int) -> Chart:
        """Coloured by cluster under a line that can be dragged."""
        merges, tops = self.merges, self.merges.tops(k)
        height = cut_height(merges, k)
        below = self.shown < merges.leaves - k
        edges = merges.starts[tops]
        clusters = np.searchsorted(edges, merges.starts[merges.leaves + self.shown], "right") - 1
        layers: list[Layer] = [Line(*self.brackets(~below), None, thin=True)]
        if k > _COLOURS_UP_TO:
            layers.append(Line(*self.brackets(below), -1, thin=True))
        for cluster, top in enumerate(
            tops.tolist() if k <= min(_COLOURS_UP_TO, len(self.ends)) else []
        ):
            x, y = self.brackets(below & (clusters == cluster))
            stem = [self.x[top]] * 2, [self.y[top], height]
            layers.append(Line(np.append(x, stem[0]), np.append(y, stem[1]), cluster))

        def cut(x: float, y: float) -> Reply:
            return Reply(settings={"k": int(np.count_nonzero(merges.heights > max(y, 0))) + 1})

        layers.append(Handle(None, height, cut, Text("k = {k}", k=k)))
        return replace(self.chart(layers), on_click=self._select)

    def chart(self, layers: list[Layer]) -> Chart:
        merges, sizes = self.merges, self.merges.sizes
        title, ticks = Text("Rows"), None
        if len(self.ends) < merges.leaves:
            title = Text(
                "{rows} rows in {count} branches", rows=merges.leaves, count=len(self.ends)
            )
        if len(self.ends) <= (_NAMED_UP_TO if self.leaves.row_names else _NUMBERED_UP_TO):
            ticks = [
                f"({sizes[n]})" if sizes[n] > 1 else row_name(self.leaves, n) for n in self.ends
            ]
        across = Axis(title, ticks or [""] * len(self.ends), (-1.0, float(len(self.ends))))
        up = Axis(Text("Distance"), limits=(0.0, 1.12 * float(merges.heights[-1]) or 1.0))
        return Chart(Text("Dendrogram"), across, up, layers)

    def _select(self, x: float, y: float) -> Reply:
        """The rows of the highest node at or below the click that spans it."""
        merges, end = self.merges, self.ends[int(np.clip(round(x), 0, len(self.ends) - 1))]
        nodes = np.append(end, merges.leaves + self.shown)
        offsets = merges.starts[end] - merges.starts[nodes]
        holding = (offsets >= 0) & (offsets < merges.sizes[nodes])
        low = self.y[nodes] <= max(y, 0) + 0.02 * merges.heights[-1]
        return Reply(rows=self.leaves.ids[merges.rows(nodes[holding & low][-1])])


def cut_height(merges: Merges, k: int) -> float:
    """Halfway between the last merge made and the next."""
    heights = np.concatenate([[0.0], merges.heights, [1.1 * merges.heights[-1]]])
    return float(heights[merges.leaves - k :][:2].mean())


def cut_formula(merges: Merges, k: int) -> Formula:
    return Formula("k = 1 + |{h > ", cut_height(merges, k), "}| = 1 + ", k - 1, " = ", k)


class DendrogramViews:
    def __init__(self, model: Partition, planes: Planes, merges: Merges) -> None:
        self.model, self.planes, self.merges = model, planes, merges

    def views(self) -> tuple[View, ...]:
        most = min(self.merges.leaves, 1000)
        branches = Slider("branches", Text("Branches"), 2, most, min(most, 150), whole=True)
        return (
            View(
                "clusters",
                Text("Clusters"),
                self._clusters,
                self.planes.picks(),
                explain=self._explain,
            ),
            View("dendrogram", Text("Dendrogram"), self._alone, (branches,), explain=self._explain),
        )

    def _clusters(self, x: int, y: int) -> Steps[Report]:
        model = self.model
        plane = yield from self.planes.plane(x, y)
        rows = plane.chart(Text("Clusters"), [plane.rows(model.assignments, model.count)])
        tree = self._alone(max(BRANCHES, 2 * model.count))
        table = self.planes.table
        return Beside([rows, *tree]), model.size_grid(table)

    def _alone(self, branches: float) -> Report:
        table = self.planes.table
        drawing = Drawing(self.merges, weighted_rows(table), max(int(branches), self.model.count))
        caption = Text("Drag the line to cut elsewhere. Click a branch to select its rows.")
        return (replace(drawing.cut_at(self.model.count), caption=caption),)

    def _explain(self) -> Report:
        return (
            Text(
                "Each bracket joins two clusters at the height h of their distance. Merges above "
                "the line are undone; a long stretch without any marks a natural place to cut."
            ),
            cut_formula(self.merges, self.model.count),
            self.model.encoder.statement(),
        )

"""The pictures of DBSCAN: core, border and noise, beside the plot that picks the radius."""

from __future__ import annotations

from dataclasses import replace
from typing import TYPE_CHECKING

import numpy as np

from algorithms.compute import kdtree
from algorithms.contract.steps import Steps, within
from algorithms.contract.views import View
from algorithms.core.record import Bools, Floats, Ints
from algorithms.core.text import Text
from algorithms.methods.cluster.dbscan.radius import k_distances, knee
from algorithms.methods.cluster.partition import Space
from algorithms.methods.cluster.plane import Plane, Scene
from algorithms.report.blocks import Beside, Reply, Report
from algorithms.report.chart import Axis, Chart, Handle, Layer, Line, Points
from algorithms.report.formula import Formula, Sub

if TYPE_CHECKING:
    from algorithms.methods.cluster.dbscan.method import Crowds


def kinds_of_row(plane: Plane, labels: Ints, core: Bools, noise: Bools) -> list[Layer]:
    """Core rows are solid, border rows hollow, and noise is crossed."""
    rows = plane.rows(labels, int(labels.max()) + 1)
    border = (labels >= 0) & ~core
    return [
        layer
        for layer in (
            replace(some(rows, noise), names=(), name=Text("Noise"), style="cross"),
            replace(some(rows, border), names=(), name=Text("Border"), style="hollow"),
            some(rows, (labels >= 0) & core),
        )
        if len(layer.x)
    ]


def some(points: Points, which: Bools) -> Points:
    assert points.ids is not None and isinstance(points.groups, np.ndarray)
    rows, image = np.flatnonzero(which), points.image
    return replace(
        points,
        x=points.x[rows],
        y=points.y[rows],
        ids=points.ids[rows],
        groups=points.groups[rows],
        image=None if image is None else lambda place: image(rows[place]),
    )


class DbscanViews:
    def __init__(self, model: Crowds, scene: Scene) -> None:
        self.model, self.scene = model, scene
        self._distances = model.k_distances

    def views(self) -> tuple[View, ...]:
        picks = self.scene.picks()
        return (View("clusters", Text("Clusters"), self._clusters, picks, explain=self._explain),)

    def _clusters(self, x: int, y: int) -> Steps[Report]:
        model, table = self.model, self.scene.table
        plane = yield from within(self.scene.plane(x, y), 0.0, 0.2)
        if not len(self._distances):
            self._distances = yield from within(self._measure(), 0.2, 1.0)
        layers = kinds_of_row(plane, model.assignments, model.core, model.assignments < 0)
        chart = plane.chart(Text("Core, border and noise"), layers)
        if plane.continuous:
            chart = replace(chart, pointer_radius=plane.radii(model.radius))
        return Beside([chart, self._k_distance(self._distances)]), model.size_grid(table)

    def _measure(self) -> Steps[Floats]:
        space = yield from Space.of(self.model.encoder, self.scene.table)
        tree = yield from kdtree.build(space.points)
        return (yield from k_distances(tree, space.points, self.model.min_points))

    def _k_distance(self, distances: Floats) -> Chart:
        radius, shares = self.model.radius, np.linspace(0, 100, len(distances))
        top = 1.1 * max(float(distances[-1]), radius)

        def choose(x: float, y: float) -> Reply:
            return Reply(settings={"eps": float(f"{max(y, top / 1000):.3g}")})

        caption = Text("Rows under the line are cores. Drag it to change the radius.")
        if len(distances) < np.count_nonzero(self.scene.table.weights):
            caption = Text(
                "Rows under the line are cores. Drag it to change the radius. "
                "Drawn from a sample of {rows} rows.",
                rows=len(distances),
            )
        bend = slice(place := knee(distances, self.model.encoder.width), place + 1)
        return Chart(
            Text("k-distance plot"),
            Axis(Text("Rows, sorted (%)")),
            Axis(Text("Radius that holds {k:row|rows}", k=self.model.min_points), limits=(0, top)),
            [
                Line(shares, distances, None),
                Points(shares[bend], distances[bend], name=Text("Knee"), style="ring"),
                Handle(None, radius, choose, Text("ε = {radius}", radius=radius)),
            ],
            caption,
            on_click=choose,
        )

    def _explain(self) -> Report:
        model = self.model
        cores = len(model.core_clusters)
        return (
            Text(
                "Core rows: {cores}, drawn solid. Border rows, within reach of a core: {border}, "
                "drawn hollow. Noise: {noise}.",
                cores=cores,
                border=len(model.core) - cores - model.noise,
                noise=model.noise,
            ),
            Formula(
                Text("core"),
                ": |",
                Sub("N", "ε"),
                "(x)| ≥ ",
                model.min_points,
                ",  ε = ",
                model.radius,
            ),
            Text(
                "The circle under the pointer shows the radius. Distances use every column, so "
                "with more than two, a row inside it may still be out of reach."
            ),
        )

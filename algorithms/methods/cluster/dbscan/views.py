"""The pictures of DBSCAN: core, border and noise, beside the plot that picks the radius."""

from __future__ import annotations

from dataclasses import dataclass, replace

import numpy as np

from algorithms.compute.space.metric import (
    Metric,
)
from algorithms.contract.steps import Steps, aside
from algorithms.contract.views import View
from algorithms.core.record import Bools, Floats, Ints
from algorithms.core.text import Text
from algorithms.methods.cluster.dbscan.radius import k_distances, knee
from algorithms.methods.cluster.partition import Partition
from algorithms.methods.cluster.plane import Plane, Planes
from algorithms.methods.cluster.space import Space
from algorithms.report.blocks import Beside, Reply, Report
from algorithms.report.chart import Axis, Chart, Handle, Layer, Line, Points
from algorithms.report.formula import Formula, Sub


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


def reach_outline(plane: Plane, metric: Metric, point: Floats, radius: float) -> list[Layer]:
    """The edge of what lies within the radius of an encoded point, where the picture can show it:
    a circle, a diamond or a square in scaled units, or the shadow of an ellipsoid."""
    radius = min(radius, 1e150)
    if not plane.continuous or metric.distance == "cosine":
        return []
    if metric.power == 2:
        root = None if metric.whitening is None else np.linalg.pinv(metric.whitening).T

        def along(vectors: Floats) -> Floats:
            turned = vectors if root is None else vectors @ root
            return turned @ turned.T

        return [plane.ellipse(point, along, None, radius)]
    if plane.x.principal or plane.y.principal:
        return []
    angles = np.linspace(0, 2 * np.pi, 73)
    ring = np.array([np.cos(angles), np.sin(angles)])
    ring /= np.linalg.norm(ring, metric.power, axis=0)
    (x, y), (across, up) = plane.place(point), plane.radii(radius)
    return [Line(x + across * ring[0], y + up * ring[1], None)]


@dataclass(eq=False)
class DbscanViews:
    model: Partition
    planes: Planes
    core: Bools
    radius: float
    min_points: int
    _distances: Floats

    def views(self) -> tuple[View, ...]:
        picks = self.planes.picks()
        return (View("clusters", Text("Clusters"), self._clusters, picks, explain=self._explain),)

    def _clusters(self, x: int, y: int) -> Steps[Report]:
        model, table = self.model, self.planes.table
        plane = yield from aside(self.planes.plane(x, y))
        if not len(self._distances):
            self._distances = yield from self._measure()
        layers = kinds_of_row(plane, model.assignments, self.core, model.assignments < 0)
        chart = plane.chart(Text("Core, border and noise"), layers)
        if plane.continuous and model.metric.distance == "euclidean":
            chart = replace(chart, pointer_radius=plane.radii(self.radius))
        pictures = Beside([chart, self._k_distance(self._distances)])
        return pictures, model.size_grid(table)

    def _measure(self) -> Steps[Floats]:
        space = yield from aside(Space.of(self.model.encoder, self.model.metric, self.planes.table))
        return (yield from k_distances(space, self.min_points))

    def _k_distance(self, distances: Floats) -> Chart:
        radius, shares = self.radius, np.linspace(0, 100, len(distances))
        top = 1.1 * max(float(distances[-1]), radius)

        def choose(x: float, y: float) -> Reply:
            return Reply(settings={"eps": float(f"{max(y, top / 1000):.3g}")})

        caption = Text("Rows under the line are cores. Drag it to change the radius.")
        if len(distances) < np.count_nonzero(self.planes.table.weights):
            caption = Text(
                "Rows under the line are cores. Drag it to change the radius. "
                "Drawn from a sample of {rows} rows.",
                rows=len(distances),
            )
        bend = slice(place := knee(distances, self.model.encoder.width), place + 1)
        return Chart(
            Text("k-distance plot"),
            Axis(Text("Rows, sorted (%)")),
            Axis(Text("Radius that holds {k:row|rows}", k=self.min_points), limits=(0, top)),
            [
                Line(shares, distances, None),
                Points(shares[bend], distances[bend], name=Text("Knee"), style="ring"),
                Handle(None, radius, choose, Text("ε = {radius}", radius=radius)),
            ],
            caption,
            on_click=choose,
        )

    def _explain(self) -> Report:
        noise = np.count_nonzero(self.model.assignments < 0)
        cores = int(self.core.sum())
        return (
            Text(
                "Core rows: {cores}, drawn solid. Border rows, within reach of a core: {border}, "
                "drawn hollow. Noise: {noise}.",
                cores=cores,
                border=len(self.core) - cores - noise,
                noise=noise,
            ),
            Formula(
                Text("core"),
                ": |",
                Sub("N", "ε"),
                "(x)| ≥ ",
                self.min_points,
                ",  ε = ",
                self.radius,
            ),
            Text(
                "The circle under the pointer shows the radius. Distances use every column, so "
                "with more than two, a row inside it may still be out of reach."
            )
            if self.model.metric.distance == "euclidean"
            else Text("The radius is measured by: {distance}.", distance=self.model.metric.title),
        )

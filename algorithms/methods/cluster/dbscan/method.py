"""DBSCAN (Ester, Kriegel, Sander and Xu, 1996): clusters as connected crowds of rows.

Core rows are found first, side by side, and clusters then grow in the order of the rows. A border
row within reach of two clusters goes to the earlier, as in the paper.
"""

from __future__ import annotations

from collections.abc import Iterator
from typing import Any, Self

import numpy as np
from pydantic import model_validator

from algorithms.compute import kdtree, pool
from algorithms.compute.encoding import Scale, scale_setting
from algorithms.contract.methods import Clusterer
from algorithms.contract.steps import Steps, within
from algorithms.contract.views import View
from algorithms.core.record import Bools, Floats, Ints, setting
from algorithms.core.table import Table
from algorithms.core.text import N_, Text
from algorithms.methods.cluster.dbscan import replay
from algorithms.methods.cluster.dbscan.kernels import expand, reached
from algorithms.methods.cluster.dbscan.radius import k_distances, suggested_radius
from algorithms.methods.cluster.dbscan.views import DbscanViews
from algorithms.methods.cluster.partition import Partition, Space
from algorithms.methods.cluster.plane import Scene

_CELLS_AT_ONCE = 2_000_000


class Dbscan(Clusterer):
    kind = "dbscan"
    title = N_("DBSCAN")
    about = N_(
        "Grows clusters from rows that have enough neighbours within a radius, and leaves "
        "isolated rows as noise. It finds clusters of any shape, and their number."
    )
    source = "Ester, Kriegel, Sander and Xu (1996)"
    order = 10

    eps: float | None = setting(
        None,
        N_("Radius (ε)"),
        help=N_("In scaled units. Automatic takes the knee of the k-distance plot."),
        gt=0.0,
    )
    min_points: int = setting(
        5,
        N_("Rows for a core"),
        help=N_("A core row has at least this many rows within the radius, counting itself."),
        ge=1,
        le=10**9,
    )
    scale: Scale = scale_setting("standard")

    def fit(self, table: Table) -> Steps[Crowds]:
        space = yield from Space.fit(table, self.scale)
        points = space.points
        tree = yield from within(kdtree.build(points), 0.02, 0.05)
        radius, distances = self.eps, np.empty(0)
        if radius is None:
            distances = yield from within(k_distances(tree, points, self.min_points), 0.05, 0.1)
            radius = suggested_radius(distances, points)
        counting = kdtree.neighbour_weights(tree, points, space.weights, radius, self.min_points)
        crowding = yield from within(counting, 0.1, 0.6)
        core = crowding >= self.min_points
        lonely = ~core & (crowding == space.weights)
        growing = expand(tree, points, core, lonely, radius)
        del tree  # the expansion soon swaps it for a smaller one
        grown = yield from within(growing, 0.6, 1.0)
        yield from replay.steps(space, grown, radius, self.min_points)

        notices = list(space.encoder.notices)
        if not core.any():
            notices.append(
                Text(
                    "Every row is noise: none has {count:row|rows} within {radius}. "
                    "Widen the radius or ask for fewer rows.",
                    count=self.min_points,
                    radius=radius,
                )
            )
        marks = np.zeros(table.rows, np.bool_)
        marks[table.weights > 0] = core
        model = Crowds(
            encoder=space.encoder,
            assignments=grown.labels,
            count=int(grown.labels.max()) + 1,
            core=marks,
            training=table,
            core_clusters=grown.labels[core],
            radius=radius,
            min_points=self.min_points,
            k_distances=distances,
            notices=tuple(notices),
        )
        return (yield from model.covering(table))


class Crowds(Partition):
    """`core` marks rows of `training`, and `core_clusters` holds the clusters of those rows.
    `k_distances` is empty unless the radius was chosen from it."""

    kind = "dbscan-crowds"
    core: Bools
    training: Table
    core_clusters: Ints
    radius: float
    min_points: int
    k_distances: Floats

    @model_validator(mode="after")
    def _consistent(self) -> Self:
        clusters = self.core_clusters
        if self.core.shape != (self.training.rows,) or clusters.shape != (self.core.sum(),):
            raise ValueError("shapes")
        if self.min_points < 1 or not ((clusters >= 0) & (clusters < self.count)).all():
            raise ValueError("clusters")
        return self

    @property
    def noise(self) -> int:
        return int(np.count_nonzero(self.assignments < 0))

    def nearest_clusters(self, points: Floats) -> Steps[Ints]:
        labels = np.full(len(points), -1)
        if (usable := np.isfinite(points).all(axis=1)).any():
            tree = yield from kdtree.build(points if usable.all() else points[usable])
            labels[usable] = yield from reached(tree, self._cores(), self.radius)
        return labels

    def _cores(self) -> Iterator[tuple[Floats, Ints]]:
        """The core rows, scaled, and their clusters: a few at a time, the first cluster's first."""
        order = np.argsort(self.core_clusters, kind="stable")
        rows, clusters = (
            np.flatnonzero(self.core)[order],
            self.core_clusters[order].astype(np.int64),
        )
        for part in pool.chunks(len(rows), _CELLS_AT_ONCE // self.encoder.width + 1):
            yield self.encoder.encode(self.training.take(rows[part])), clusters[part]

    def own_views(self, scene: Scene) -> tuple[View, ...]:
        return DbscanViews(self, scene).views()

    def facts(self) -> dict[str, Any]:
        cores = len(self.core_clusters)
        return {**super().facts(), "noise": self.noise, "cores": cores, "eps": self.radius}

    def headline(self) -> Text:
        return Text(
            "{count:cluster|clusters}, {noise} noise, ε {radius}",
            count=self.count,
            noise=self.noise,
            radius=self.radius,
        )

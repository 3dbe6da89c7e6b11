"""DBSCAN (Ester, Kriegel, Sander and Xu, 1996): clusters as connected crowds of rows.

Core rows are found first, side by side, and clusters then grow in the order of the rows. A border
row within reach of two clusters goes to the earlier, as in the paper.
"""

from __future__ import annotations

from typing import Any, Self

import numpy as np
from pydantic import model_validator

from algorithms.cluster import dbscan_replay, kdtree
from algorithms.cluster.dbscan_views import DbscanViews
from algorithms.cluster.expansion import expand, reached
from algorithms.cluster.partition import Partition, Space
from algorithms.cluster.plane import Scene
from algorithms.cluster.radius import k_distances, suggested_radius
from algorithms.core.contract import Clusterer, Steps, within
from algorithms.core.encoding import Scale, scale_setting
from algorithms.core.euclid import in_slices
from algorithms.core.record import Bools, Floats, Ints, setting
from algorithms.core.report import View
from algorithms.core.table import Table
from algorithms.core.text import N_, Text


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
        grown = yield from within(expand(tree, points, core, lonely, radius), 0.6, 1.0)
        yield from dbscan_replay.steps(space, grown, radius, self.min_points)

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
        rows = np.flatnonzero(core)
        rows = rows[np.argsort(grown.labels[rows], kind="stable")]
        cores = np.empty((len(rows), points.shape[1]))
        gather = in_slices(
            lambda at: points.take(rows[at], 0, cores[at]), len(rows), 30 * points.shape[1]
        )
        yield from within(gather, 1.0, 1.0)
        marks = np.zeros(table.rows, np.bool_)
        marks[table.weights > 0] = core
        model = Crowds(
            encoder=space.encoder,
            assignments=grown.labels,
            count=int(grown.labels.max()) + 1,
            core=marks,
            cores=cores,
            core_clusters=grown.labels[rows],
            radius=radius,
            min_points=self.min_points,
            k_distances=distances,
            notices=tuple(notices),
        )
        return (yield from model.covering(table))


class Crowds(Partition):
    """`core` marks the training rows; `cores` holds those rows scaled, in the order of their
    clusters. `k_distances` is empty unless the radius was chosen from it."""

    kind = "dbscan-crowds"
    core: Bools
    cores: Floats
    core_clusters: Ints
    radius: float
    min_points: int
    k_distances: Floats

    @model_validator(mode="after")
    def _consistent(self) -> Self:
        clusters = self.core_clusters
        if clusters.ndim != 1 or self.cores.shape != (len(clusters), self.encoder.width):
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
            cores = np.require(self.cores, np.float64, ["C", "W"])
            clusters = np.array(self.core_clusters, np.int64)
            labels[usable] = yield from reached(tree, cores, clusters, self.radius)
        return labels

    def own_views(self, scene: Scene) -> tuple[View, ...]:
        return DbscanViews(self, scene).views()

    def facts(self) -> dict[str, Any]:
        cores = len(self.cores)
        return {**super().facts(), "noise": self.noise, "cores": cores, "eps": self.radius}

    def headline(self) -> Text:
        return Text(
            "{count:cluster|clusters}, {noise} noise, ε {radius}",
            count=self.count,
            noise=self.noise,
            radius=self.radius,
        )

"""DBSCAN's clusters. A new row joins that of a core within the radius, or is noise."""

from __future__ import annotations

from collections.abc import Iterator
from typing import Any, Self

import numpy as np
from pydantic import model_validator

from algorithms.compute import pool
from algorithms.compute.space import kdtree
from algorithms.contract.steps import Steps, finish
from algorithms.contract.views import View
from algorithms.core.record import Bools, Floats, Ints
from algorithms.core.table import Table
from algorithms.core.text import Text
from algorithms.methods.cluster.dbscan.kernels import reached
from algorithms.methods.cluster.dbscan.views import DbscanViews
from algorithms.methods.cluster.partition import Partition
from algorithms.methods.cluster.plane import Planes

_CELLS_AT_ONCE = 2_000_000


class DenseRegions(Partition):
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
        owners = self.core_clusters
        if self.core.shape != (self.training.rows,) or owners.shape != (self.core.sum(),):
            raise ValueError("shapes")
        if self.min_points < 1 or not ((owners >= 0) & (owners < self.count)).all():
            raise ValueError("clusters")
        return self

    @property
    def noise(self) -> int:
        return int(np.count_nonzero(self.assignments < 0))

    def nearest_clusters(self, points: Floats) -> Steps[Ints]:
        labels = np.full(len(points), -1)
        if (usable := np.isfinite(points).all(axis=1)).any():
            tree = yield from kdtree.build(points[usable], self.metric.norm(self.encoder))
            labels[usable] = yield from reached(
                tree, self._cores(), self.metric.reduced(self.radius)
            )
        return labels

    def _cores(self) -> Iterator[tuple[Floats, Ints]]:
        """The core rows, scaled, and their clusters: a few at a time, the first cluster's first."""
        order = np.argsort(self.core_clusters, kind="stable")
        rows, owners = (
            np.flatnonzero(self.core)[order],
            self.core_clusters[order].astype(np.int64),
        )
        for part in pool.chunks(len(rows), _CELLS_AT_ONCE // self.metric.columns(self.encoder) + 1):
            yield (
                finish(self.metric.points(self.encoder, self.training.take(rows[part]))),
                owners[part],
            )

    def own_views(self, planes: Planes) -> tuple[View, ...]:
        own = DbscanViews(self, planes, self.core, self.radius, self.min_points, self.k_distances)
        return *own.views(), self.distance_view(planes.table)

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

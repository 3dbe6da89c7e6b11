"""The order of the rows and its valleys. A new row joins the cluster of its nearest training row,
unless it is farther from it than any step within that cluster.
"""

from __future__ import annotations

from typing import Any, Self

import numpy as np
from pydantic import model_validator

from algorithms.contract.steps import Steps
from algorithms.contract.views import View
from algorithms.core.record import Floats, Ints
from algorithms.core.text import Text
from algorithms.methods.cluster.optics.kernels import Walk
from algorithms.methods.cluster.optics.views import OpticsViews
from algorithms.methods.cluster.partition import Partition
from algorithms.methods.cluster.plane import Planes


class Ordering(Partition):
    """The arrays are those of a `Walk` over the rows that have weight, which `points` holds and
    `own_clusters` labels. `radius` is the height of the cut, if there is one."""

    kind = "optics-ordering"
    points: Floats
    own_clusters: Ints
    order: Ints
    reachability: Floats
    core: Floats
    source: Ints
    radius: float | None

    @model_validator(mode="after")
    def _consistent(self) -> Self:
        rows = self.order.size
        if {array.shape for array in (*self.walk, self.own_clusters)} != {(rows,)} or not rows:
            raise ValueError("shapes")
        if self.points.shape != (rows, self.metric.columns(self.encoder)):
            raise ValueError("points")
        if not np.array_equal(np.sort(self.order), np.arange(rows)) or self.source.max() >= rows:
            raise ValueError("order")
        if not -1 <= self.own_clusters.min() <= self.own_clusters.max() < self.count:
            raise ValueError("clusters")
        return self

    @property
    def walk(self) -> Walk:
        return Walk(self.order, self.reachability, self.core, self.source)

    @property
    def noise(self) -> int:
        return int(np.count_nonzero(self.assignments < 0))

    def nearest_clusters(self, points: Floats) -> Steps[Ints]:
        own, known = self.own_clusters, np.require(self.points, np.float64, ["C", "W"])
        rows, distances = yield from self.metric.nearest(self.encoder, points, known)
        reach = np.full(self.count + 1, self.radius or 0.0)
        inner = (self.source >= 0) & (own[self.source] == own)
        np.maximum.at(reach, own[inner], self.reachability[inner])
        return np.where(distances <= reach[own[rows]], own[rows], -1)

    def own_views(self, planes: Planes) -> tuple[View, ...]:
        own = OpticsViews(self, planes, self.walk, self.own_clusters, self.radius)
        return *own.views(), self.distance_view(planes.table)

    def facts(self) -> dict[str, Any]:
        return {
            **super().facts(),
            "noise": self.noise,
            "eps": self.radius,
            "ordering": self.order,
            "reachability": self.reachability,
            "core_distances": self.core,
        }

    def headline(self) -> Text:
        return Text("{count:cluster|clusters}, {noise} noise", count=self.count, noise=self.noise)

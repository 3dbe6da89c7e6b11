"""The tree of merges and its cut. A new row joins the cluster of its nearest training row."""

from __future__ import annotations

from typing import Any, Self

import numpy as np
from pydantic import model_validator

from algorithms.contract.steps import Steps
from algorithms.contract.views import View
from algorithms.core.record import Floats, Ints
from algorithms.core.text import Text
from algorithms.methods.cluster.hierarchical.kernels import Merges
from algorithms.methods.cluster.hierarchical.views import DendrogramViews
from algorithms.methods.cluster.partition import Partition
from algorithms.methods.cluster.plane import Planes


class Dendrogram(Partition):
    """Its leaves are the rows that have weight, and `points` holds them for the metric."""

    kind = "dendrogram"
    points: Floats
    pairs: Ints
    heights: Floats

    @model_validator(mode="after")
    def _a_tree(self) -> Self:
        merges = self.heights.size
        shapes = self.points.shape, self.pairs.shape, self.heights.shape
        if (
            shapes != ((merges + 1, self.metric.columns(self.encoder)), (merges, 2), (merges,))
            or not merges
        ):
            raise ValueError("shapes")
        once_each = np.array_equal(np.sort(self.pairs, axis=None), np.arange(2 * merges))
        made_earlier = (self.pairs.max(axis=1) <= merges + np.arange(merges)).all()
        if not (once_each and made_earlier and 0 < self.count <= merges + 1):
            raise ValueError("pairs")
        return self

    @property
    def merges(self) -> Merges:
        return Merges(self.pairs, self.heights)

    def nearest_clusters(self, points: Floats) -> Steps[Ints]:
        leaves = np.require(self.points, np.float64, ["C", "W"])
        rows, _ = yield from self.metric.nearest(self.encoder, points, leaves)
        return self.merges.cut(self.count)[rows]

    def own_views(self, planes: Planes) -> tuple[View, ...]:
        return *DendrogramViews(self, planes, self.merges).views(), self.distance_view(planes.table)

    def facts(self) -> dict[str, Any]:
        return {**super().facts(), "heights": self.heights, "merges": self.pairs}

    def headline(self) -> Text:
        return Text("{count:cluster|clusters}", count=self.count)

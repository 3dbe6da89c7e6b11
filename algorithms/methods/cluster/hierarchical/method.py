"""Agglomerative hierarchical clustering (Ward, 1963; Lance and Williams, 1967).

Heights are Euclidean distances. Ward's is the root of twice the rise in squared error, as in SciPy
and R's ward.D2. A new row joins the cluster of its nearest training row.
"""

from __future__ import annotations

from typing import Any, Self

import numpy as np
from pydantic import model_validator

from algorithms.compute.distances import nearest
from algorithms.compute.encoding import Scale, scale_setting
from algorithms.contract.methods import Clusterer, Objection
from algorithms.contract.steps import Steps, within
from algorithms.contract.views import View
from algorithms.core.record import Floats, Ints, setting
from algorithms.core.table import Table
from algorithms.core.text import N_, Text
from algorithms.methods.cluster.hierarchical import replay
from algorithms.methods.cluster.hierarchical.kernels import Linkage, Merges, agglomerate
from algorithms.methods.cluster.hierarchical.views import DendrogramViews
from algorithms.methods.cluster.partition import Partition, Space, fewer_clusters
from algorithms.methods.cluster.plane import Scene

MAX_ROWS = 20_000


class Hierarchical(Clusterer):
    kind = "hierarchical"
    title = N_("Hierarchical")
    about = N_(
        "Starts with each row alone and keeps merging the two nearest clusters. The dendrogram "
        "shows every merge, and cutting it gives any number of clusters."
    )
    source = "Ward (1963); Lance and Williams (1967); Müllner (2011)"
    order = 30

    k: int = setting(3, N_("Clusters (k)"), ge=1, le=MAX_ROWS)
    linkage: Linkage = setting(
        "ward",
        N_("Linkage"),
        help=N_(
            "The distance between two clusters: the rise in squared error (Ward), or the mean, "
            "greatest (complete) or least (single) distance between their rows."
        ),
        choices={
            "ward": N_("Ward"),
            "average": N_("Average linkage"),
            "complete": N_("Complete linkage"),
            "single": N_("Single linkage"),
        },
    )
    scale: Scale = scale_setting("standard")

    def objections(self, table: Table) -> tuple[Objection, ...]:
        if table.rows > MAX_ROWS:
            reason = Text(
                "Hierarchical clustering compares every pair of rows, so it takes at most {limit}, "
                "and there are {rows}. Sample the rows, or use k-means.",
                limit=MAX_ROWS,
                rows=table.rows,
            )
            return (Objection(reason),)
        return super().objections(table)

    def fit(self, table: Table) -> Steps[Dendrogram]:
        self.check(table)
        space = yield from Space.fit(table, self.scale)
        merges = yield from within(
            agglomerate(space.points, space.weights, self.linkage), 0.02, 1.0
        )
        k = min(self.k, int(np.count_nonzero(merges.heights)) + 1)
        yield from replay.steps(space, merges, self.linkage, k)
        model = Dendrogram(
            encoder=space.encoder,
            assignments=merges.cut(k),
            count=k,
            points=space.points,
            pairs=merges.pairs,
            heights=merges.heights,
            notices=(*space.encoder.notices, *fewer_clusters(self.k, k)),
        )
        return (yield from model.covering(table))


class Dendrogram(Partition):
    """Its leaves are the rows that have weight, and `points` holds them scaled."""

    kind = "dendrogram"
    points: Floats
    pairs: Ints
    heights: Floats

    @model_validator(mode="after")
    def _a_tree(self) -> Self:
        merges = self.heights.size
        shapes = self.points.shape, self.pairs.shape, self.heights.shape
        if shapes != ((merges + 1, self.encoder.width), (merges, 2), (merges,)) or not merges:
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
        rows, _ = yield from nearest(points, np.require(self.points, np.float64, ["C", "W"]))
        return self.merges.cut(self.count)[rows]

    def own_views(self, scene: Scene) -> tuple[View, ...]:
        return DendrogramViews(self, scene).views()

    def facts(self) -> dict[str, Any]:
        return {**super().facts(), "heights": self.heights}

    def headline(self) -> Text:
        return Text("{count:cluster|clusters}", count=self.count)

"""Agglomerative hierarchical clustering (Ward, 1963; Lance and Williams, 1967).

Heights are in the chosen distance. Ward's is the root of twice the rise in squared error, as in
SciPy and R's ward.D2.
"""

from __future__ import annotations

import numpy as np

from algorithms.compute.encoding import Scale, scale_setting
from algorithms.compute.space.metric import (
    WEKA_DISTANCES,
    Distance,
    distance_setting,
    power_setting,
)
from algorithms.contract import weka
from algorithms.contract.methods import Clusterer, Objection
from algorithms.contract.steps import Steps, stages
from algorithms.core.record import setting
from algorithms.core.table import Table
from algorithms.core.text import N_, Text
from algorithms.methods.cluster.hierarchical import replay
from algorithms.methods.cluster.hierarchical.kernels import Linkage, agglomerate
from algorithms.methods.cluster.hierarchical.model import Dendrogram
from algorithms.methods.cluster.partition import fewer_clusters
from algorithms.methods.cluster.space import Space

SCALING, MERGING = stages({N_("Scaling the columns"): 1, N_("Merging the clusters"): 50})
MAX_ROWS = 20_000


class Hierarchical(Clusterer):
    kind = "hierarchical"
    title = N_("Hierarchical")
    about = N_(
        "Starts with each row alone and keeps merging the two nearest clusters. The dendrogram "
        "shows every merge, and cutting it gives any number of clusters."
    )
    suits = N_("Groups within groups, in a table of up to some thousands of rows.")
    source = "Ward (1963); Lance and Williams (1967); Müllner (2011)"
    order = 30
    textbook = (("scale", "none"),)
    schemes = (
        weka.Scheme(
            "weka.clusterers.HierarchicalClusterer",
            weka.Value("N", "k"),
            weka.Coded(
                "L", "linkage", {name.upper(): name for name in ("single", "complete", "average")}
            ),
            WEKA_DISTANCES,
            *map(weka.Flag, ("P", "B")),
            k=2,
            linkage="single",
            scale="range",
        ),
    )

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
    distance: Distance = distance_setting()
    p: float = power_setting()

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
        space = yield from SCALING.run(Space.fit(table, self.scale, self.distance, self.p))
        linkage, notices = self.linkage, list(space.encoder.notices)
        if linkage == "ward" and (space.metric.power != 2 or self.distance == "cosine"):
            linkage = "average"
            notices.append(
                Text(
                    "Ward's linkage adds up squared Euclidean distances, so with this distance "
                    "average linkage is used instead."
                )
            )
        merges = yield from MERGING.run(agglomerate(space, linkage))
        k = min(self.k, int(np.count_nonzero(merges.heights)) + 1)
        yield from replay.steps(space, merges, linkage, k)
        model = Dendrogram(
            encoder=space.encoder,
            metric=space.metric,
            assignments=merges.cut(k),
            count=k,
            points=space.points,
            pairs=merges.pairs,
            heights=merges.heights,
            notices=(*notices, *fewer_clusters(self.k, k)),
        )
        return (yield from model.completed(table))

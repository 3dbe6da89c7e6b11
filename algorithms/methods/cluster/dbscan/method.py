"""DBSCAN (Ester, Kriegel, Sander and Xu, 1996): clusters as connected regions of high density.

Core rows are found first, side by side, and clusters then grow in the order of the rows. A border
row within reach of two clusters goes to the earlier, as in the paper.
"""

from __future__ import annotations

import numpy as np

from algorithms.compute.encoding import Scale, scale_setting
from algorithms.compute.space import kdtree, search
from algorithms.compute.space.metric import (
    Distance,
    distance_setting,
    power_setting,
)
from algorithms.contract.methods import Clusterer
from algorithms.contract.steps import Steps, aside, stages
from algorithms.core.record import setting
from algorithms.core.table import Table
from algorithms.core.text import N_, Text
from algorithms.methods.cluster.dbscan import replay
from algorithms.methods.cluster.dbscan.grid import on_grid
from algorithms.methods.cluster.dbscan.kernels import Expansion, expand
from algorithms.methods.cluster.dbscan.model import DenseRegions
from algorithms.methods.cluster.dbscan.radius import k_distances, suggested_radius
from algorithms.methods.cluster.space import Space

SCALING, CHOOSING, INDEXING, COUNTING, GROWING = stages(
    {
        N_("Scaling the columns"): 2,
        N_("Choosing the radius"): 5,
        N_("Indexing the rows"): 3,
        N_("Finding the core rows"): 50,
        N_("Growing the clusters"): 40,
    }
)


class Dbscan(Clusterer):
    kind = "dbscan"
    title = N_("DBSCAN")
    about = N_(
        "Grows clusters from rows that have enough neighbours within a radius, and leaves "
        "isolated rows as noise. It finds clusters of any shape, and their number."
    )
    suits = N_("Clusters of any shape among noise, when their number is not known.")
    source = "Ester, Kriegel, Sander and Xu (1996)"
    order = 10
    textbook = (("scale", "none"),)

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
    distance: Distance = distance_setting()
    p: float = power_setting()

    def fit(self, table: Table) -> Steps[DenseRegions]:
        space = yield from SCALING.run(Space.fit(table, self.scale, self.distance, self.p))
        radius, distances = self.eps, np.empty(0)
        if radius is None:
            distances = yield from CHOOSING.run(k_distances(space, self.min_points))
            radius = suggested_radius(distances, space)
        if (quick := (yield from aside(on_grid(space, radius, self.min_points)))) is not None:
            labels, core = quick
            yield from replay.deferred_steps(space, core, radius, self.min_points)
        else:
            grown = yield from self._grow(space, space.metric.reduced(radius))
            labels, core = grown.labels, grown.core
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
        model = DenseRegions(
            encoder=space.encoder,
            metric=space.metric,
            assignments=labels,
            count=int(labels.max()) + 1,
            core=marks,
            training=table,
            core_clusters=labels[core],
            radius=radius,
            min_points=self.min_points,
            k_distances=distances,
            notices=tuple(notices),
        )
        return (yield from model.completed(table))

    def _grow(self, space: Space, limit: float) -> Steps[Expansion]:
        points, weights = space.points, space.weights
        tree = yield from INDEXING.run(kdtree.build(points, space.norm))
        counting = search.neighbour_weights(tree, points, weights, limit, self.min_points)
        nearby = yield from COUNTING.run(counting)
        core = nearby >= self.min_points
        growing = expand(tree, points, core, ~core & (nearby == weights), limit)
        del tree  # the expansion soon swaps it for a smaller one
        return (yield from GROWING.run(growing))

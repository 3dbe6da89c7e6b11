"""OPTICS (Ankerst, Breunig, Kriegel and Sander, 1999): DBSCAN for every radius at once.

The rows are put in an order in which dense regions stand together, with no bound on the radius.
"""

from __future__ import annotations

from collections.abc import Iterator
from typing import Literal

import numpy as np

from algorithms.compute.encoding import Scale, scale_setting
from algorithms.compute.space.metric import (
    Distance,
    distance_setting,
    power_setting,
)
from algorithms.contract.methods import Clusterer, Objection
from algorithms.contract.steps import Steps, stages
from algorithms.core.record import Ints, setting
from algorithms.core.table import Table
from algorithms.core.text import N_, Text
from algorithms.methods.cluster.dbscan.radius import suggested_radius
from algorithms.methods.cluster.optics import replay, valleys
from algorithms.methods.cluster.optics.kernels import walk
from algorithms.methods.cluster.optics.model import Ordering
from algorithms.methods.cluster.space import Space

SCALING, ORDERING = stages({N_("Scaling the columns"): 1, N_("Ordering the rows"): 50})
MAX_ROWS = 50_000


class Optics(Clusterer):
    kind = "optics"
    title = N_("OPTICS")
    about = N_(
        "Walks from each row to the one that is easiest to reach, and plots how far each step was. "
        "Clusters show as valleys in that plot, and denser ones as deeper valleys."
    )
    suits = N_("Clusters of any shape whose densities differ, or that lie within each other.")
    source = "Ankerst, Breunig, Kriegel and Sander (1999)"
    order = 15
    textbook = (("scale", "none"),)

    min_points: int = setting(
        5,
        N_("Rows for a core"),
        help=N_("A row's core distance is the radius that holds this many rows, counting itself."),
        ge=2,
        le=MAX_ROWS,
    )
    extraction: Literal["cut", "xi"] = setting(
        "cut",
        N_("Clusters from"),
        help=N_("A cut gives clusters of one density. Steep slopes find valleys at any depth."),
        choices={"cut": N_("A level cut"), "xi": N_("Steep slopes (ξ)")},
    )
    eps: float | None = setting(
        None,
        N_("Height of the cut (ε)"),
        help=N_("In scaled units. Automatic takes the knee of the sorted core distances."),
        gt=0.0,
    )
    scale: Scale = scale_setting("standard")
    distance: Distance = distance_setting()
    p: float = power_setting()
    xi: float = setting(
        0.05,
        N_("Least steepness (ξ)"),
        help=N_("A slope is steep where the plot changes by this share from one row to the next."),
        advanced=True,
        gt=0.0,
        lt=1.0,
    )

    def objections(self, table: Table) -> tuple[Objection, ...]:
        if table.rows > MAX_ROWS:
            reason = Text(
                "OPTICS compares every pair of rows, so it takes at most {limit}, and there are "
                "{rows}. Sample the rows, or use DBSCAN.",
                limit=MAX_ROWS,
                rows=table.rows,
            )
            return (Objection(reason),)
        return super().objections(table)

    def fit(self, table: Table) -> Steps[Ordering]:
        self.check(table)
        space = yield from SCALING.run(Space.fit(table, self.scale, self.distance, self.p))
        found = yield from ORDERING.run(walk(space, self.min_points))
        if self.extraction == "xi":
            radius, labels = None, valleys.between_slopes(found, self.xi, self.min_points)
        else:
            radius = self.eps or suggested_radius(np.sort(found.core), space)
            labels = valleys.under_cut(found, radius)
        yield from replay.steps(space, found, labels, radius)

        model = Ordering(
            encoder=space.encoder,
            metric=space.metric,
            assignments=labels,
            count=int(labels.max()) + 1,
            points=space.points,
            own_clusters=labels,
            radius=radius,
            **found._asdict(),
            notices=(*space.encoder.notices, *self._notices(space, labels)),
        )
        return (yield from model.completed(table))

    def _notices(self, space: Space, labels: Ints) -> Iterator[Text]:
        if space.weights.sum() < self.min_points:
            yield Text(
                "There are fewer than {count} rows, so each core distance reaches all of them.",
                count=self.min_points,
            )
        if labels.max() < 0:
            yield Text("Every row is noise: the plot has no valley. Drag the cut higher.")

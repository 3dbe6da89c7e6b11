"""The replay of DBSCAN: the circle visits a row, marks it, and expands the cluster.

Each visit is a step for a small table. For a larger one a step covers a stretch of visits, and
opens into them; the start of a cluster always ends a stretch, so that it is seen.
"""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import replace
from functools import partial

import numpy as np

from algorithms.compute.distances import squared_distances
from algorithms.compute.kdtree import squared
from algorithms.contract.steps import Step, finish
from algorithms.core.text import Text
from algorithms.methods.cluster.dbscan.kernels import Expansion
from algorithms.methods.cluster.dbscan.views import kinds_of_row, some
from algorithms.methods.cluster.partition import Space, stretches
from algorithms.report.blocks import Report
from algorithms.report.chart import Layer, Points
from algorithms.report.formula import Formula, Sub

_STEPS = 60


def steps(space: Space, grown: Expansion, radius: float, needed: int) -> Iterator[Step]:
    explain = partial(_visit, space, grown, radius, needed)
    visits = len(grown.visits)
    starts = np.flatnonzero(grown.claimed_at[grown.visits] == np.arange(visits))[:_STEPS]
    eventful = ~grown.core[grown.visits]
    eventful[grown.claimed_at[grown.labels >= 0]] = True
    ends = np.flatnonzero(eventful | (visits <= _STEPS))
    ends = ends[np.linspace(0, len(ends) - 1, _STEPS).round().astype(np.int64)]
    return stretches(explain, np.unique(np.concatenate([ends, starts, [visits - 1]])))


def _visit(space: Space, grown: Expansion, radius: float, needed: int, visit: int) -> Report:
    row, plane = int(grown.visits[visit]), space.scene.usual
    squares = finish(squared_distances(space.points, space.points[row : row + 1]))[:, 0]
    count = float(space.weights[squares <= squared(radius)].sum())
    seen = np.zeros(len(squares), np.bool_)
    seen[grown.visits[: visit + 1]] = True
    labels = np.where(grown.claimed_at <= visit, grown.labels, -1)
    queued = (labels >= 0) & ~seen

    rows = plane.rows(labels, 0)
    layers: list[Layer] = [
        replace(some(rows, ~seen), name=Text("Not yet visited"), style="small"),
        *kinds_of_row(plane, np.where(queued, -1, labels), grown.core, seen & (labels < 0)),
        Points(rows.x[row : row + 1], rows.y[row : row + 1], style="ring"),
    ]
    if plane.continuous:
        layers.append(plane.ellipse(space.points[row], lambda v: v @ v.T, None, min(radius, 1e150)))
    title = Text("Visit {number} of {count}", number=visit + 1, count=len(grown.visits))
    sign = " ≥ " if grown.core[row] else " < "
    return (
        _sentence(grown, visit, int(space.table.ids[row])),
        Formula("|", Sub("N", "ε"), "| = ", count, sign, needed, ",  ε = ", radius),
        plane.chart(title, layers),
    )


def _sentence(grown: Expansion, visit: int, row_id: int) -> Text:
    row = grown.visits[visit]
    starts = grown.claimed_at[row] == visit
    named = {
        "row": row_id,
        "cluster": grown.labels[row] + 1,
        "count": np.count_nonzero(grown.claimed_at == visit) - starts,
    }
    if starts:
        return Text(
            "Row {row} is a core in no cluster yet, so it starts cluster {cluster} and brings in "
            "{count:neighbour|neighbours}.",
            **named,
        )
    if grown.core[row] and named["count"]:
        return Text("Row {row} is a core, so cluster {cluster} grows by {count:row|rows}.", **named)
    if grown.core[row]:
        return Text(
            "Row {row} is a core, but its neighbours are all in a cluster already.", **named
        )
    if grown.claimed_at[row] > visit:
        return Text(
            "Row {row} has too few neighbours, so it is noise unless a core reaches it.", **named
        )
    if row in grown.visits[:visit]:
        return Text(
            "Row {row} was taken for noise, but a core has reached it, so it is a border row of "
            "cluster {cluster}.",
            **named,
        )
    return Text(
        "Row {row} has too few neighbours to spread cluster {cluster}, so it is a border row.",
        **named,
    )

"""The replay of DBSCAN: the circle visits a row, marks it, and expands the cluster.

Each visit is a step for a small table. For a larger one a step covers a stretch of visits, and
opens into them; the start of a cluster always ends a stretch, so that it is seen.
"""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import replace
from functools import cache, partial

import numpy as np

from algorithms.compute.space import kdtree
from algorithms.compute.space.norms import fill_reduced
from algorithms.contract.steps import Step, finish
from algorithms.core.record import Bools, Floats
from algorithms.core.text import Text
from algorithms.methods.cluster.dbscan.kernels import Expansion, expand
from algorithms.methods.cluster.dbscan.views import kinds_of_row, reach_outline, some
from algorithms.methods.cluster.partition import BY_HAND, one_by_one, stretches
from algorithms.methods.cluster.space import Space
from algorithms.report.blocks import Grid, Report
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


def deferred_steps(space: Space, core: Bools, radius: float, needed: int) -> Iterator[Step]:
    """For clusters that were found on a grid. The rows are visited only if someone watches."""

    @cache
    def grown() -> Expansion:
        tree, limit = finish(kdtree.build(space.points, space.norm)), space.metric.reduced(radius)
        return finish(expand(tree, space.points, core, np.zeros_like(core), limit))

    def explain(visit: int) -> Report:
        return _visit(space, grown(), radius, needed, visit)

    def visits(step: int) -> range:
        count = len(grown().visits)
        return range(step * count // _STEPS, (step + 1) * count // _STEPS)

    def last(step: int) -> Report:
        return explain(visits(step)[-1])

    def inside(step: int) -> Iterator[Step]:
        yield from one_by_one(explain, visits(step))

    return (Step(None, partial(last, step), partial(inside, step)) for step in range(_STEPS))


def _visit(space: Space, grown: Expansion, radius: float, needed: int, visit: int) -> Report:
    row, plane = int(grown.visits[visit]), space.planes.for_arithmetic
    reduced = np.empty((1, len(space.points)))
    fill_reduced(space.norm, space.points[row : row + 1], space.points, reduced)
    inside = reduced[0] <= space.metric.reduced(radius)
    count = float(space.weights[inside].sum())
    seen = np.zeros(len(inside), np.bool_)
    seen[grown.visits[: visit + 1]] = True
    labels = np.where(grown.claimed_at <= visit, grown.labels, -1)
    queued = (labels >= 0) & ~seen

    rows = plane.rows(labels, 0)
    layers: list[Layer] = [
        replace(some(rows, ~seen), name=Text("Not yet visited"), style="small"),
        *kinds_of_row(plane, np.where(queued, -1, labels), grown.core, seen & (labels < 0)),
        Points(rows.x[row : row + 1], rows.y[row : row + 1], style="ring"),
    ]
    layers += reach_outline(plane, space.metric, space.encoder.encode(space.row(row))[0], radius)
    title = Text("Visit {number} of {count}", number=visit + 1, count=len(grown.visits))
    sign = " ≥ " if grown.core[row] else " < "
    return (
        _sentence(grown, visit, space.name(row)),
        Formula("|", Sub("N", "ε"), "| = ", count, sign, needed, ",  ε = ", radius),
        *_deciding_distance(space, row, reduced[0], needed),
        plane.chart(title, layers),
        *([_distances(space, row, reduced, inside)] if len(inside) <= BY_HAND else []),
    )


def _deciding_distance(space: Space, row: int, reduced: Floats, needed: int) -> Report:
    """The distance to the neighbour that makes the row a core if it is within the radius."""
    reduced = np.where(np.arange(len(reduced)) == row, -1.0, reduced)
    rank = min(max(needed - 1, 1), len(reduced) - 1)
    other = int(np.argpartition(reduced, rank)[rank])
    sentence = Text("Its neighbour number {rank} is row {row}:", rank=rank, row=space.name(other))
    return sentence, *space.working(row, other)


def _distances(space: Space, row: int, reduced: Floats, inside: Bools) -> Grid:
    names = [space.name(place) for place in range(len(inside))]
    distances = space.metric.distances(reduced)
    return Grid(space.metric.title, names, distances, [names[row]], strong=inside[None])


def _sentence(grown: Expansion, visit: int, name: str) -> Text:
    row = grown.visits[visit]
    starts = grown.claimed_at[row] == visit
    named = {
        "row": name,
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

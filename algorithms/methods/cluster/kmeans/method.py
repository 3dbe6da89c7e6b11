"""k-means (MacQueen, 1967; Lloyd, 1982), run from several starts, of which the best is kept.

A random start picks its rows as WEKA does. Unlike WEKA, a nominal column's centre is the share of
each label rather than the commonest one, and an emptied cluster is reseeded rather than dropped.
"""

from __future__ import annotations

from functools import partial
from typing import Any, Literal, Self

import numpy as np
from pydantic import FiniteFloat, model_validator

from algorithms.compute import pool
from algorithms.compute.distances import nearest
from algorithms.compute.encoding import Scale, scale_setting
from algorithms.compute.random_numbers import Shuffler
from algorithms.contract.methods import Clusterer
from algorithms.contract.steps import Step, Steps, within
from algorithms.contract.views import View
from algorithms.core.record import Floats, Ints, seed_setting, setting
from algorithms.core.table import Table
from algorithms.core.text import N_, Text
from algorithms.methods.cluster.kmeans import replay
from algorithms.methods.cluster.kmeans.kernels import (
    Descent,
    best_of,
    distinct_start,
    lloyd,
    spread_start,
)
from algorithms.methods.cluster.kmeans.views import KMeansViews
from algorithms.methods.cluster.partition import Partition, Space, fewer_clusters
from algorithms.methods.cluster.plane import Scene

_TRAIL_CELLS = 100_000


class KMeans(Clusterer):
    kind = "k-means"
    title = N_("k-means")
    about = N_(
        "Gives each row to its nearest centre, moves each centre to the mean of its rows, and "
        "repeats until no row changes cluster. It suits round clusters of similar size."
    )
    source = "MacQueen (1967); Lloyd (1982); Arthur and Vassilvitskii (2007)"
    order = 0

    k: int = setting(3, N_("Clusters (k)"), ge=1, le=10_000)
    scale: Scale = scale_setting("standard")
    init: Literal["k-means++", "random", "first"] = setting(
        "k-means++",
        N_("Start"),
        help=N_("Where the centres begin. k-means++ prefers rows that are far apart."),
        choices={
            "k-means++": N_("k-means++"),
            "random": N_("Random rows"),
            "first": N_("First rows"),
        },
    )
    restarts: int | None = setting(
        None,
        N_("Restarts"),
        help=N_(
            "How many starts to try; the best is kept. Automatic tries 30, or as few as 4 "
            "on a large table."
        ),
        ge=1,
        le=1000,
    )
    max_iterations: int = setting(300, N_("Most rounds"), advanced=True, ge=1, le=100_000)
    centres: tuple[tuple[FiniteFloat, ...], ...] = setting(
        (), N_("Starting centres"), editor="hidden"
    )
    seed: int = seed_setting()

    def fit(self, table: Table) -> Steps[Centres]:
        space = yield from Space.fit(table, self.scale)
        placed = self._placed(space)
        affordable = min(max(200_000_000 // (space.points.size * self.k), 4), 30)
        tries = (self.restarts or affordable) if placed is None and self.init != "first" else 1
        descents: list[Descent] = []
        for batch in pool.chunks(tries, 32):
            jobs = [self._descend(space, placed, attempt) for attempt in range(tries)[batch]]
            share = 0.02 + 0.98 * batch.start / tries, 0.02 + 0.98 * batch.stop / tries
            descents += yield from within(pool.together(jobs), *share)
            best = descents[best_of(descents)]
            descents = [one if one is best else one.outcome() for one in descents]

        yield from replay.steps(space, best, self.init if placed is None else "placed")
        if tries > 1:
            yield Step(1.0, partial(replay.restarts, space, descents))
        return (yield from self._model(space, best, placed is not None).covering(table))

    def _descend(self, space: Space, centres: Floats | None, attempt: int) -> Steps[Descent]:
        if centres is None:
            centres = space.points[(yield from within(self._start(space, attempt), 0.0, 0.1))]
        descent = lloyd(space.points, space.weights, centres, self.max_iterations)
        return (yield from within(descent, 0.1, 1.0))

    def _start(self, space: Space, attempt: int) -> Steps[Ints]:
        if self.init == "k-means++":
            random = np.random.default_rng([self.seed, attempt])
            return (yield from spread_start(space.points, space.weights, self.k, random))
        order = np.arange(len(space.points))
        if self.init == "random":
            seed = np.random.default_rng([self.seed, attempt]).integers(2**32)
            order = Shuffler(int(seed) if attempt else self.seed).shuffled(order)[::-1].copy()
        return (yield from distinct_start(space.points, order, self.k))

    def _placed(self, space: Space) -> Floats | None:
        """The centres that the user placed, scaled, if they fit this k and these columns."""
        if [len(centre) for centre in self.centres] != [space.encoder.width] * self.k:
            return None
        with np.errstate(over="ignore"):
            scaled = (np.array(self.centres) - space.encoder.shift) / space.encoder.spread
        return scaled if np.abs(scaled - space.points[0]).max() < 1e120 else None

    def _model(self, space: Space, best: Descent, placed: bool) -> Centres:
        filled = np.bincount(best.labels, minlength=len(best.trail[0])) > 0
        long = len(best.trail) * best.trail[0].size > _TRAIL_CELLS
        trail = np.array([best.trail[0], best.trail[-1]] if long else best.trail)
        notices = [*space.encoder.notices, *fewer_clusters(self.k, int(filled.sum()))]
        if self.centres and not placed:
            notices.append(Text("The placed centres do not fit this data, so they are not used."))
        if not best.settled:
            notices.append(
                Text("Rows were still moving after {count:round|rounds}.", count=best.iterations)
            )
        return Centres(
            encoder=space.encoder,
            assignments=(np.cumsum(filled) - 1)[best.labels],
            count=int(filled.sum()),
            trail=np.ascontiguousarray(trail[:, filled]),
            placed=placed,
            sse=best.sse,
            iterations=best.iterations,
            notices=tuple(notices),
        )


class Centres(Partition):
    """`trail` holds the scaled centres round by round, or only the first and last if large."""

    kind = "k-means-centres"
    trail: Floats
    placed: bool
    sse: float
    iterations: int

    @model_validator(mode="after")
    def _consistent(self) -> Self:
        if self.trail.shape[1:] != (self.count, self.encoder.width) or not self.trail.size:
            raise ValueError("trail")
        return self

    @property
    def centres(self) -> Floats:
        return np.array(self.trail[-1], dtype=np.float64)

    def nearest_clusters(self, points: Floats) -> Steps[Ints]:
        return (yield from nearest(points, self.centres))[0]

    def own_views(self, scene: Scene) -> tuple[View, ...]:
        return KMeansViews(self, scene).views()

    def facts(self) -> dict[str, Any]:
        return {
            **super().facts(),
            "centers": self.encoder.decode(self.centres),
            "center_columns": self.encoder.names,
            "sse": self.sse,
            "iterations": self.iterations,
        }

    def headline(self) -> Text:
        return Text("{count:cluster|clusters}, SSE {sse}", count=self.count, sse=self.sse)

"""k-means (MacQueen, 1967; Lloyd, 1982), run from several starts, of which the best is kept.

A nominal column's centre is the share of each label, and an emptied cluster is reseeded. The loop
is in `lloyd`, and WEKA's variant of it in `modes`.
"""

from __future__ import annotations

from collections.abc import Iterator
from functools import partial
from typing import Literal

import numpy as np
from pydantic import FiniteFloat

from algorithms.compute.encoding import Scale, scale_setting
from algorithms.compute.random_numbers import Shuffler
from algorithms.contract import weka
from algorithms.contract.methods import Clusterer
from algorithms.contract.steps import Steps, aside, stages
from algorithms.core.record import Bools, Floats, Ints, seed_setting, setting
from algorithms.core.table import Table
from algorithms.core.text import N_, Problem, Remark, Text
from algorithms.methods.cluster.kmeans import modes, replay
from algorithms.methods.cluster.kmeans.lloyd import (
    Descent,
    best_of,
    distinct_start,
    lloyd,
    restarted,
    spread_start,
)
from algorithms.methods.cluster.kmeans.model import Centres
from algorithms.methods.cluster.partition import fewer_clusters
from algorithms.methods.cluster.space import Space
from algorithms.plots.distances import (
    find_row,
)

SCALING, MOVING = stages({N_("Scaling the columns"): 1, N_("Moving the centres"): 40})
MAX_CLUSTERS = 10_000
_USUAL_K = 3
_TRAIL_CELLS = 100_000


class KMeans(Clusterer):
    kind = "k-means"
    title = N_("k-means")
    about = N_(
        "Gives each row to its nearest centre, moves each centre to the mean of its rows, and "
        "repeats until no row changes cluster. It suits round clusters of similar size."
    )
    suits = N_("Round clusters of similar size, in a table of any length.")
    source = "MacQueen (1967); Lloyd (1982); Arthur and Vassilvitskii (2007)"
    order = 0
    textbook = (("scale", "none"), ("init", "first"), ("method", "standard"))
    schemes = (
        weka.Scheme(
            "weka.clusterers.SimpleKMeans",
            weka.Value("N", "k"),
            weka.Value("I", "max_iterations"),
            weka.Value("S", "seed"),
            weka.Fixed("init", "0"),
            weka.Part(
                "A", weka.Scheme("weka.core.EuclideanDistance", weka.Fixed("R", "first-last"))
            ),
            # These only steer the canopy start, which is refused, or what WEKA prints.
            *map(weka.Fixed, ("max-candidates", "periodic-pruning", "min-density", "t1", "t2")),
            *map(weka.Flag, ("V", "O", "fast")),
            method="weka",
            k=2,
            max_iterations=500,
            seed=10,
        ),
    )

    k: int = setting(_USUAL_K, N_("Clusters (k)"), ge=1, le=MAX_CLUSTERS)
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
    start_rows: tuple[int, ...] = setting(
        (),
        N_("Starting rows"),
        help=N_("The numbers of the rows that the centres begin on, such as 1, 4."),
    )
    centres: tuple[tuple[FiniteFloat, ...], ...] = setting(
        (),
        N_("Starting centres"),
        help=N_("One centre in each row, with a value for each input in its original units."),
        advanced=True,
    )
    method: Literal["standard", "weka"] = setting(
        "standard",
        N_("Variant"),
        help=N_(
            "WEKA's SimpleKMeans scales from 0 to 1, starts once from random rows, and takes a "
            "nominal column's commonest label. It replaces the scaling, start and restarts above."
        ),
        choices={"standard": N_("Standard"), "weka": N_("As in WEKA")},
        advanced=True,
    )
    seed: int = seed_setting()

    def fit(self, table: Table) -> Steps[Centres]:
        scale = "range" if self.method == "weka" else self.scale
        space = yield from SCALING.run(Space.fit(table, scale))
        given = self._given_start(space)
        tries = self._tries(space) if given is None else 1
        descents = yield from MOVING.run(restarted(partial(self._descend, space, given), tries))
        best = descents[best_of(descents)]

        yield from replay.steps(space, best, self._start_name(given), self.method == "weka")
        if tries > 1:
            yield MOVING.step(partial(replay.restarts, space, descents))
        return (yield from self._model(space, best, given is not None).completed(table))

    def _descend(self, space: Space, centres: Floats | None, attempt: int) -> Steps[Descent]:
        if centres is None:
            centres = space.packed.centres((yield from aside(self._start(space, attempt))))
        if self.method == "weka":
            return (yield from modes.descend(space, centres, self.max_iterations))
        return (yield from lloyd(space.packed, space.weights, centres, self.max_iterations))

    def _start(self, space: Space, attempt: int) -> Steps[Ints]:
        """The rows that this attempt's centres begin on."""
        init, random = self._start_name(None), np.random.default_rng([self.seed, attempt])
        if init == "k-means++":
            return (yield from spread_start(space.packed, space.weights, self.k, random))
        order = np.arange(len(space.points))
        if init == "random":
            seed = int(random.integers(2**32)) if attempt else self.seed
            order = Shuffler(seed).shuffled(order)[::-1].copy()
        return (yield from distinct_start(space.points, order, self.k))

    def _start_name(self, given: Floats | None) -> str:
        if given is not None:
            return "rows" if self.start_rows else "placed"
        return "random" if self.method == "weka" else self.init

    def _tries(self, space: Space) -> int:
        if self.method == "weka" or self.init == "first":
            return 1
        return self.restarts or min(max(200_000_000 // (space.points.size * self.k), 4), 30)

    def _given_start(self, space: Space) -> Floats | None:
        """The packed centres that the user chose, if they fit this k and these columns.
        They set the number of clusters, unless k was itself changed."""
        count = len(self.start_rows or self.centres)
        agreed = self.k in (count, _USUAL_K) and 0 < count <= MAX_CLUSTERS
        if self.start_rows:
            if not agreed:
                raise Problem(
                    "k is {k}, but there are {count} starting rows. Make them agree.",
                    k=self.k,
                    count=count,
                )
            places = np.array([find_row(space.table, str(row)) for row in self.start_rows])
            if len(np.unique(space.points[places], axis=0)) < count:
                raise Problem("The starting rows must all differ from each other.")
            return space.packed.centres(places)
        encoder = space.encoder
        if not agreed or {len(centre) for centre in self.centres} != {encoder.width}:
            return None
        with np.errstate(over="ignore"):
            centres = space.packing.centres(
                (np.array(self.centres) - encoder.shift) / encoder.spread
            )
        first = space.packed.centres(np.array([0]))
        return centres if np.abs(centres - first).max() < 1e120 else None

    def _model(self, space: Space, best: Descent, placed: bool) -> Centres:
        filled = np.bincount(best.labels, minlength=len(best.trail[0])) > 0
        long = len(best.trail) * best.trail[0].size > _TRAIL_CELLS
        trail = np.array([best.trail[0], best.trail[-1]] if long else best.trail)
        return Centres(
            encoder=space.encoder,
            metric=space.metric,
            assignments=(np.cumsum(filled) - 1)[best.labels],
            count=int(filled.sum()),
            trail=space.packing.encoded(np.ascontiguousarray(trail[:, filled])),
            placed=placed,
            sse=best.sse,
            iterations=best.iterations,
            notices=(*space.encoder.notices, *self._notices(space, best, filled, placed)),
        )

    def _notices(self, space: Space, best: Descent, filled: Bools, placed: bool) -> Iterator[Text]:
        if self.method == "weka" and not filled.all():
            yield Text(
                "Dropped for having no rows: {count:cluster|clusters}.", count=(~filled).sum()
            )
        else:
            yield from fewer_clusters(len(filled) if placed else self.k, int(filled.sum()))
        if placed and len(filled) != self.k:
            yield Remark("The start that you gave sets k to {k}.", k=len(filled))
        if self.centres and not placed:
            yield Text(
                "The starting centres are not used: there must be {k}, each with a value for "
                "{columns}.",
                k=self.k,
                columns=space.encoder.names,
            )
        elif self.centres and self.start_rows:
            yield Text("The starting rows are used, and the starting centres are not.")
        if not best.settled:
            yield Text("Rows were still moving after {count:round|rounds}.", count=best.iterations)

"""Kohonen's self-organising map, trained in batches.

It is k-means on a grid: a unit moves to the mean of its own rows and, less so, of its neighbours'.
The neighbourhood shrinks from half the grid to less than one step, so the grid unfolds.
"""

from __future__ import annotations

from functools import partial
from typing import Literal

import numpy as np

from algorithms.compute.encoding import Scale, scale_setting
from algorithms.compute.principal_axes import principal_axes
from algorithms.compute.random_numbers import spread_sample
from algorithms.contract.methods import Clusterer
from algorithms.contract.steps import Steps, aside, stages
from algorithms.core.record import Floats, seed_setting, setting
from algorithms.core.table import Table
from algorithms.core.text import N_, Problem
from algorithms.methods.cluster.som import replay
from algorithms.methods.cluster.som.lattice import Lattice
from algorithms.methods.cluster.som.model import Map
from algorithms.methods.cluster.space import Space

SCALING, UNFOLDING = stages({N_("Scaling the columns"): 1, N_("Unfolding the map"): 40})
MAX_SIDE = 50
MAX_CELLS = 20_000_000
_LAST_RADIUS = 0.4
_REPLAYED_CELLS = 20_000_000


class SelfOrganisingMap(Clusterer):
    kind = "som"
    title = N_("Self-organising map (SOM)")
    about = N_(
        "Spreads a grid of units over the rows, so that neighbouring units stand for similar rows. "
        "Each unit that wins some rows is a cluster."
    )
    suits = N_("Many small segments, laid out on a map where like stands beside like.")
    source = "Kohonen (1982); Kohonen (2001), Self-organizing maps"
    order = 40
    textbook = (("scale", "none"),)

    width: int = setting(4, N_("Units across"), ge=1, le=MAX_SIDE)
    height: int = setting(4, N_("Units down"), ge=1, le=MAX_SIDE)
    rounds: int = setting(30, N_("Rounds"), ge=1, le=10_000)
    scale: Scale = scale_setting("standard")
    init: Literal["principal", "random"] = setting(
        "principal",
        N_("Start"),
        help=N_("From random rows the grid begins tangled, and may keep a twist."),
        choices={"principal": N_("A small flat grid"), "random": N_("Random rows")},
    )
    seed: int = seed_setting()

    def fit(self, table: Table) -> Steps[Map]:
        space = yield from SCALING.run(Space.fit(table, self.scale))
        rows, weights, lattice = space.packed, space.weights, Lattice(self.height, self.width)
        units = yield from aside(self._start(space, lattice))
        yield SCALING.step(partial(replay.start, space, lattice, units, self.init))

        radii = np.geomspace(_LAST_RADIUS, max(max(lattice) / 2, _LAST_RADIUS), self.rounds)[::-1]
        every = units.size * self.rounds // _REPLAYED_CELLS + 1
        for number, turn in enumerate(UNFOLDING.split(self.rounds), 1):
            radius = float(radii[number - 1])
            winners, _ = yield from turn.run(rows.nearest(units))
            sums = lattice.smoothed(rows.sums(winners, weights, lattice.size), radius)
            won = np.bincount(winners, weights, lattice.size).astype(np.float64)
            mass = lattice.smoothed(won, radius)[:, None]
            before, units = units, np.divide(sums, mass, out=units.copy(), where=mass > 1e-200)
            if (self.rounds - number) % every == 0:
                small = winners.astype(np.min_scalar_type(lattice.size))  # a replay keeps them all
                shown = replay.Round(space, lattice, number, radius, before, units, small)
                yield turn.step(shown.explain, shown.row_by_row, live=True)

        winners, squares = yield from aside(rows.nearest(units))
        filled, labels = np.unique(winners, return_inverse=True)
        error = float(np.average(np.sqrt(squares), weights=weights))
        yield UNFOLDING.step(partial(replay.end, space, lattice, units, winners, error))
        model = Map(
            encoder=space.encoder,
            metric=space.metric,
            assignments=labels,
            count=len(filled),
            units=space.packing.encoded(units).reshape(*lattice, -1),
            filled=filled,
            quantisation_error=error,
            notices=space.encoder.notices,
        )
        return (yield from model.completed(table))

    def _start(self, space: Space, lattice: Lattice) -> Steps[Floats]:
        """Packed centres, of shape (units, encoded columns)."""
        if lattice.size * space.encoder.width > MAX_CELLS:
            raise Problem(
                "{units} units by {width} encoded columns pass the limit of {limit} cells. "
                "Choose a smaller grid, or merge rare labels.",
                units=lattice.size,
                width=space.encoder.width,
                limit=MAX_CELLS,
            )
        rows = space.table.rows
        if self.init == "random":
            random = np.random.default_rng(self.seed)
            return space.packed.centres(random.choice(rows, lattice.size, lattice.size > rows))
        axes = yield from principal_axes(
            space.encoder, space.table.take(spread_sample(rows, 5000)), 2
        )
        # The longer side of the grid lies along the first axis.
        places = lattice.places[:, ::-1] if lattice.width >= lattice.height else lattice.places
        offsets = (places - places.mean(axis=0))[:, : len(axes.vectors)] / max(lattice)
        spans = np.sqrt(axes.variances[:2, None]) * axes.vectors[:2]
        return space.packing.centres(axes.mean + offsets @ spans / 2)

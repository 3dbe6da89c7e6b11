"""Lloyd's loop (1982) and its starts, such as k-means++ (Arthur and Vassilvitskii, 2007)."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass, replace

import numpy as np
from numpy.typing import NDArray

from algorithms.compute import pool
from algorithms.compute.distances import (
    WORK,
)
from algorithms.compute.space.packing import Packed
from algorithms.contract.steps import WHOLE, Step, Steps, aside
from algorithms.core.record import Floats, Ints
from algorithms.methods.cluster.kmeans.kernels import Members, add_distinct


@dataclass(frozen=True, eq=False)
class Descent:
    """`trail` holds the packed centres at the start and after each move, and `reseeded` the round,
    cluster and row of each rescue of an emptied cluster. A dropped centre is NaN."""

    trail: list[Floats]
    labels: NDArray[np.int16]
    sse: float
    iterations: int
    settled: bool
    reseeded: list[tuple[int, int, int]]

    def outcome(self) -> Descent:
        """The same without its arrays: all that is kept of a start that lost."""
        return replace(self, trail=[], labels=np.empty(0, np.int16))


def lloyd(rows: Packed, weights: Floats, centres: Floats, rounds: int) -> Steps[Descent]:
    """Assign and move until no row changes cluster. `centres` has shape (k, `rows.width`)."""
    members = Members(rows, weights, len(centres))
    trail, reseeded, settled = [centres], [], False
    for done in range(rounds):
        moved = yield from aside(members.assign(centres))
        if settled := not moved:
            break
        rescues = yield from aside(members.reseed(centres))
        reseeded += [(done, cluster, row) for cluster, row in rescues]
        centres = members.means(centres)
        trail.append(centres)
        yield nearing(done, rounds)
    if not settled:
        yield from aside(members.assign(centres))
    squares, drift = yield from aside(members.residuals(centres))
    if settled:
        # Means were updated from the rows that moved; this clears what rounding built up.
        trail[-1] = centres + drift
    return Descent(trail, members.labels, float(squares @ weights), done + 1, settled, reseeded)


def nearing(done: int, most: int) -> Step:
    """The progress of a loop that usually settles long before its last round."""
    return Step(max(done / most, done / (done + 25)))


def spread_start(
    points: Packed, weights: Floats, k: int, random: np.random.Generator
) -> Steps[Ints]:
    """k-means++: the rows to start from. Fewer than k if no distinct row is left."""
    chosen: list[int] = []
    least = np.full(len(points), np.inf)
    chances = np.cumsum(weights)
    while len(chosen) < k and chances[-1] > 0:
        draws = random.random(2 + int(np.log(k)) if chosen else 1) * chances[-1]
        tried = np.minimum(np.searchsorted(chances, draws, "right"), len(points) - 1)
        squares = yield from WHOLE.part(len(chosen), k).run(points.squares(points.centres(tried)))
        np.minimum(squares, least[:, None], out=squares)
        best = int(np.einsum("i,ij", weights, squares).argmin())
        chosen.append(int(tried[best]))
        least = squares[:, best].copy()
        chances = np.cumsum(weights * least)
    return np.array(chosen)


def distinct_start(points: Floats, order: Ints, k: int) -> Steps[Ints]:
    """The first k distinct rows in this order, or as many as there are."""
    chosen, found = np.empty(k, np.int64), 0
    for rows in pool.chunks(len(order), max(WORK // (k * points.shape[1]), 1)):
        found = add_distinct(points, order[rows], chosen, found)
        if found == k:
            break
        yield Step(found / k)
    return chosen[:found]


def restarted(descend: Callable[[int], Steps[Descent]], tries: int) -> Steps[list[Descent]]:
    """`descend` for each attempt, several at once. Only the best keeps its arrays."""
    descents: list[Descent] = []
    batches = pool.chunks(tries, 32)
    for batch, part in zip(batches, WHOLE.split(len(batches)), strict=True):
        descents += yield from part.run(pool.together([*map(descend, range(tries)[batch])]))
        best = descents[best_of(descents)]
        descents = [one if one is best else one.outcome() for one in descents]
    return descents


def best_of(descents: list[Descent]) -> int:
    """The first with the least error, so that rounding never decides between equal results."""
    errors = np.array([descent.sse for descent in descents])
    return int((errors <= errors.min() * (1 + 1e-10)).argmax())
